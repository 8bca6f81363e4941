# Houses of 3 to 5 rooms, generated procedurally. Each seed has different houses.
source: builtin
