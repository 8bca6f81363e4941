"""`python -m datagen.resume seed=... n_episodes=...` generates the resume dataset."""

from datagen_tools.generate import GenerationProgram, main

RESUME_PROGRAM = GenerationProgram(
    "python -m datagen.resume", "resume", "Generate the resume dataset.", "seed=2000 n_episodes=100"
)

if __name__ == "__main__":
    raise SystemExit(main(RESUME_PROGRAM))
