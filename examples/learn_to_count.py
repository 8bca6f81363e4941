"""Train a small network to count the completed units of a resume task, with and without memory.

Without memory it sees only the query image; with memory it sees the video of the task. The script runs on a CPU and
needs torch. It renders its input images, so the datasets need no videos.

    python -m datagen.resume seed=1 n_episodes=100 video=false split=train out=train
    python -m datagen.resume seed=1 n_episodes=100 video=false split=test out=test
    python examples/learn_to_count.py train test
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import torch
from scipy.stats import poisson_binom
from torch import nn

from datagen.api import Benchmark
from datagen.render.raster import Rasteriser

CAMERAS = ("exo_camera_1", "wrist_camera")
IMAGE_SIZE = (48, 32)  # width, height
FRAME_STRIDE = 20


class CountingCase(NamedTuple):
    task_type: str
    completed_count: int
    possible_counts: range  # the counts that are consistent with the commands, all equally likely
    video: torch.Tensor  # the task's frames followed by the query image: (frames, 6, height, width)
    frame_targets: torch.Tensor  # training target: the fraction of a unit that is attributed to each task frame


def load_cases(root: str) -> Iterator[CountingCase]:
    """Yield a case for every unfinished task in the dataset `root`, except controls, which need no memory."""
    benchmark = Benchmark(root)
    last_row_by_episode = {row.episode: row for row in benchmark.rows(family="resume")}
    for row in last_row_by_episode.values():
        simulation = benchmark.simulation(row)
        qpos = benchmark.trajectory(row, "qpos")
        rasteriser = Rasteriser(simulation.scene.model, *IMAGE_SIZE)
        for task in row.pending:
            if task.is_control:
                continue
            intervals = get_task_intervals(row, task.task_id)
            frames = np.array([frame for interval in intervals for frame in interval[::FRAME_STRIDE]])
            images = [render_cameras(rasteriser, frame_qpos) for frame_qpos in (*qpos[frames], simulation.qpos)]
            video = torch.from_numpy(np.array(images)).permute(0, 3, 1, 2)
            key_frames = [key.frame for key in row.key_frames if any(key.frame in interval for interval in intervals)]
            # Distribute the `task.m` completed units over the frames, with a Gaussian around every key frame.
            weights = np.exp(-(((frames[:, None] - key_frames) / (2 * FRAME_STRIDE)) ** 2)).sum(axis=1)
            frame_targets = torch.tensor(task.m * weights / weights.sum())
            yield CountingCase(task.type, task.m, range(len(intervals), task.n), video, frame_targets)


def render_cameras(rasteriser: Rasteriser, qpos: np.ndarray) -> np.ndarray:
    """Return the images of `CAMERAS` at `qpos`, stacked along the channel axis."""
    return np.dstack([rasteriser.picture(qpos, camera) for camera in CAMERAS])


def get_task_intervals(row: Any, task_id: str) -> list[range]:
    """Return the frame ranges in which the robot was commanded to work on `task_id`.

    They follow from the commands of `row`, which every solver with memory receives.
    """
    end_frames = [*(command.frame for command in row.commands[1:]), row.context_frames[1]]
    return [
        range(command.frame, end_frame)
        for command, end_frame in zip(row.commands, end_frames, strict=True)
        if command.task_id == task_id and command.errand is None
    ]


class UnitCounter(nn.Module):
    """Predicts the log of the number of units completed in every frame. The count is the sum over the frames."""

    def __init__(self) -> None:
        super().__init__()
        layers = []
        for in_channels, out_channels in ((6, 16), (16, 24), (24, 32)):
            layers += [nn.Conv2d(in_channels, out_channels, 4, 2, 1), nn.GroupNorm(4, out_channels), nn.ReLU()]
        self.image_encoder = nn.Sequential(
            *layers, nn.Flatten(), nn.Linear(IMAGE_SIZE[0] * IMAGE_SIZE[1] // 2, 32), nn.ReLU()
        )
        self.temporal_head = nn.Sequential(nn.Conv1d(32, 32, 9, padding=4), nn.ReLU(), nn.Conv1d(32, 1, 5, padding=2))

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        return self.temporal_head(self.image_encoder(images / 128 - 1).T)[0]


def get_inputs_and_targets(case: CountingCase, use_memory: bool) -> tuple[torch.Tensor, torch.Tensor]:
    """Return the input images and targets of `case`: the task's video if `use_memory`, else the query image."""
    if use_memory:
        return case.video[:-1], case.frame_targets
    return case.video[-1:], torch.tensor([case.completed_count])


def train_network(train_cases: list[CountingCase], use_memory: bool, epoch_count: int) -> UnitCounter:
    torch.manual_seed(0)
    network = UnitCounter()
    optimiser = torch.optim.AdamW(network.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 2e-3, total_steps=epoch_count * len(train_cases))
    for index in torch.cat([torch.randperm(len(train_cases)) for _ in range(epoch_count)]):
        images, target = get_inputs_and_targets(train_cases[index], use_memory)
        optimiser.zero_grad()
        nn.functional.poisson_nll_loss(network(images), target.float(), reduction="sum").backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        schedule.step()
    return network


@torch.no_grad()
def print_accuracy(network: UnitCounter, test_cases: list[CountingCase], use_memory: bool) -> None:
    """Print the accuracy of `network` on `test_cases` per task type, with its p-value against uniform guessing."""
    results = defaultdict(list)
    for case in test_cases:
        images, _ = get_inputs_and_targets(case, use_memory)
        count = float(network(images).exp().sum())
        prediction = int(np.clip(round(count), case.possible_counts[0], case.possible_counts[-1]))
        for group in (case.task_type, "all"):
            results[group].append((prediction == case.completed_count, 1 / len(case.possible_counts)))
    print("With memory" if use_memory else "From the query picture")
    for group, pairs in sorted(results.items()):
        is_correct, chance = np.array(pairs).T
        p_value = poisson_binom.sf(is_correct.sum() - 1, chance)
        accuracy = is_correct.mean()
        print(f"  {group:17} {accuracy:4.0%} of {len(pairs):3}, chance {chance.mean():4.0%}, p = {p_value:.2g}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("train")
    parser.add_argument("test")
    parser.add_argument("--epochs", type=int, default=15)
    args = parser.parse_args()
    train_cases = list(load_cases(args.train))
    test_cases = list(load_cases(args.test))
    for use_memory in (False, True):
        network = train_network(train_cases, use_memory, args.epochs)
        print_accuracy(network, test_cases, use_memory)
