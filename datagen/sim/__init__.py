"""MuJoCo simulation of a house: model building, stepping, checkpoints and ground-truth state evaluation."""
