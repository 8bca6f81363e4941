"""The measurements of `datagen bench`: speed and acceptance rate, as ratios within one run."""
