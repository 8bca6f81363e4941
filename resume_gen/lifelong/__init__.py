"""The lifelong schedule: hours of tasks that are each interrupted once, and resumed minutes or hours later."""
