"""Uninterrupted minimal runs with video, as references for other ways of generating the same dataset."""

import time
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.generating import SHORT_EPISODE_OVERRIDES, hash_files, run_generator

TINY_VIDEO_OVERRIDES = ("renderer=raster", "+film.width=32", "+film.height=24", "+film.cameras=[wrist_camera]")


class ReferenceRun(NamedTuple):
    family: str
    overrides: tuple[str, ...]
    root: Path
    contents: dict[str, str]
    elapsed_s: float


def _generate_reference(directory, family, *overrides):
    start_time = time.monotonic()
    run_generator(family, directory / "data", *overrides, "workers=2")
    return ReferenceRun(
        family, overrides, directory / "data", hash_files(directory / "data"), time.monotonic() - start_time
    )


@pytest.fixture(scope="session")
def resume_run(tmp_path_factory):
    return _generate_reference(
        tmp_path_factory.mktemp("resume"),
        "resume",
        "seed=21",
        "n_episodes=2",
        *SHORT_EPISODE_OVERRIDES,
        *TINY_VIDEO_OVERRIDES,
    )


@pytest.fixture(scope="session")
def routine_run(tmp_path_factory):
    return _generate_reference(
        tmp_path_factory.mktemp("routine"), "routine", "seed=22", "n_episodes=2", "pace=0.5", *TINY_VIDEO_OVERRIDES
    )
