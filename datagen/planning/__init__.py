"""The plans that generators pass to the oracle, the trajectories that it returns, and shared planning helpers."""
