"""`python -m datagen.rearrange seed=... n_episodes=...` generates the find and restore datasets."""

from datagen_tools.generate import GenerationProgram, main

REARRANGE_PROGRAM = GenerationProgram(
    "python -m datagen.rearrange", "rearrange", "Generate the find and restore datasets.", "seed=1000 n_episodes=100"
)

if __name__ == "__main__":
    raise SystemExit(main(REARRANGE_PROGRAM))
