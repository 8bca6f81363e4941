"""The CPU and storage cost of video, measured through `datagen render` and including its start-up time."""

import shutil
from collections.abc import Iterator

from datagen.constants import CAMERAS
from datagen.dataset.reader import Dataset
from datagen.generation.render_requests import count_frames
from datagen.profiling.results import Measurement, ProfileEntry
from datagen.profiling.runner import CommandRunner

_MAX_EPISODE_COUNT = 6  # Several are averaged, since their idle fraction varies from a quarter to two thirds.


def measure_video_costs(runner: CommandRunner) -> Iterator[ProfileEntry]:
    """Yield the CPU time and file size per image of rendering all cameras at 640x480 on one worker."""
    episode_count = min(runner.episode_counts[runner.primary_generator], _MAX_EPISODE_COUNT)
    source_root, _ = runner.generate_dataset(runner.primary_generator, episode_count)
    root = runner.directory / "rendered"
    shutil.copytree(source_root, root)
    readers = Dataset.open(root).list_episode_readers()

    command = "render", root, "--renderer", "raster", "--workers", 1
    # A small render compiles the kernels, so that compilation is not measured.
    runner.run_command(*command, "--size", "16x16", "--cameras", CAMERAS[0], "--episodes", readers[0].name)
    cpu_s = runner.run_command(*command, "--size", "640x480", "--cameras", *CAMERAS, "--redo").cpu_s
    image_count = len(CAMERAS) * sum(map(count_frames, readers))
    size_bytes = sum(path.stat().st_size for path in root.glob("contexts/*/*/*.mp4"))
    shutil.rmtree(root)
    yield Measurement("video: CPU time per image", 1e3 * cpu_s / image_count, "ms")
    yield Measurement("video: size per image", size_bytes / image_count / 1e3, "kB")
