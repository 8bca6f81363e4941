"""`python -m datagen.routine seed=... n_episodes=...` generates the routine dataset.

The `prestage_routine` and `pack_routine` scripts run its two stages separately.
"""

from functools import partial

from datagen_tools.generate import GenerationProgram, main

ROUTINE_PROGRAM = GenerationProgram(
    "python -m datagen.routine",
    "routine",
    "Generate the routine dataset: prestage_routine, then pack_routine.",
    "seed=3000 n_episodes=100",
    ("prestage", "pack"),
)
PRESTAGE_PROGRAM = GenerationProgram(
    "prestage_routine",
    "routine",
    "Plan routine twins and prove the plans feasible, without simulating.",
    "seed=3000 n_episodes=100 out=data",
    ("prestage",),
)
PACK_PROGRAM = GenerationProgram(
    "pack_routine",
    "routine",
    "Run what prestage_routine planned, with the settings that it recorded, and write contexts and rows.",
    "out=data",
    uses_prestaged_runs=True,
)
prestage = partial(main, PRESTAGE_PROGRAM)
pack = partial(main, PACK_PROGRAM)

if __name__ == "__main__":
    raise SystemExit(main(ROUTINE_PROGRAM))
