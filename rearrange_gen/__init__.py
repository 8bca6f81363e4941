"""The rearrange generator (context type1). Its families ask where objects are (find) and were (restore)."""
