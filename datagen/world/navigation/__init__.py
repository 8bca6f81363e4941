"""Navigation and reachability: where the base can drive and stop, and what the arm can reach from each pose."""
