"""The Gymnasium environments. They run rows of any family; the `TaskInstance` supplies the reward function."""
