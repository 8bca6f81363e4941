"""The oracle: a scripted controller with base path planning, arm motion and skills."""
