"""Placement of furniture, objects and base poses for an episode, subject to reachability constraints."""
