"""Streams an episode's context to a strategy in chunks, and collects the strategy's memory at each cut."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property, partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from datagen.agents.config import EvalConfig
from datagen.agents.episode_frames import EpisodeFrames, RenderThread
from datagen.agents.frames import Frame, PromptPart, convert_parts, list_images
from datagen.agents.history_access import HistoryAccess
from datagen.agents.leakage_guard import LeakageGuard
from datagen.agents.prompts import add_command_times
from datagen.agents.session import ModelSession
from datagen.agents.strategy import (
    Chunk,
    PrivilegedQueryContext,
    PrivilegedStrategy,
    QueryMoment,
    Strategy,
    get_strategy_name,
)
from datagen.constants import FPS
from datagen.core.scoring import LogEntry, Prompt
from datagen.dataset.schema import Row
from datagen.errors import UserError
from datagen.evaluation.dataset_index import DatasetIndex
from datagen.evaluation.history import TimedCommand, build_log, get_context_commands, load_robot_states
from datagen.planning.sightings import Sighting


class ChunkSpan(NamedTuple):
    end_frame: int  # Inclusive.
    frame_indices: list[int]


def compute_chunk_spans(cuts: Sequence[int], chunk_s: int, chunk_images: int) -> list[ChunkSpan]:
    """Return the chunks up to the last of `cuts`, each of at most `chunk_s` seconds and `chunk_images` frames.

    Chunk boundaries and sampled frames lie on fixed grids. A cut splits the chunk that contains it.
    """
    chunk_length = chunk_s * FPS
    end_frames = sorted({*range(chunk_length - 1, max(cuts), chunk_length), *cuts})
    sample_count = (max(cuts) // chunk_length + 1) * chunk_images
    grid = sorted({i * chunk_length // chunk_images for i in range(sample_count)})
    spans = []
    for previous_end, end in pairwise([-1, *end_frames]):
        frame_indices = grid[bisect_right(grid, previous_end) : bisect_right(grid, end)]
        spans.append(ChunkSpan(end, frame_indices or [end]))
    return spans


class EpisodeStreamer:
    """Streams one episode to any number of strategies and models.

    `cuts` are the cut frames of all the episode's rows, so that the chunks do not depend on the selected `rows`.
    """

    def __init__(
        self,
        index: DatasetIndex,
        rows: Sequence[Row],
        cuts: Sequence[int],
        config: EvalConfig,
        render_thread: RenderThread,
    ) -> None:
        self.index = index
        self.rows = sorted(rows, key=_get_cut_frame)
        self.config = config
        self._render_thread = render_thread
        last_row = self.rows[-1]
        self.cache_scope = f"{last_row.dataset_id} {last_row.context} {index.compute_context_digest(last_row)}"
        spans = compute_chunk_spans(cuts, config.chunk_s, config.chunk_images)
        self._chunk_spans = [span for span in spans if span.end_frame <= _get_cut_frame(last_row)]
        chunk_frame_indices = [frame for span in self._chunk_spans for frame in span.frame_indices]
        self.frames = EpisodeFrames(index, self.rows, config, chunk_frame_indices, render_thread)
        self._commands = get_context_commands(index.load_subtasks(last_row), last_row)
        self._load_robot_states = cache(partial(load_robot_states, index, last_row))

    def create_guard(self) -> LeakageGuard:
        """Return the initial guard of one strategy."""
        return LeakageGuard(frozenset(self.frames.caches_by_camera.values()))

    def create_frame(self, frame_index: int, camera: str) -> Frame:
        """Return a frame of the context. `frame_index` is not checked against any cut."""
        return Frame(frame_index, self.frames.caches_by_camera[camera])

    def create_history(
        self, session: ModelSession, cut_frame: int, create_frame: Callable[[int, str], Frame] | None = None
    ) -> HistoryAccess:
        """Return the past that `session` allows. In a rollout, `create_frame` supplies frames after `cut_frame`."""

        def load_states_to_cut() -> np.ndarray:
            return self._load_robot_states()[: cut_frame + 1]

        return HistoryAccess(
            session.leakage_guard, self.config.camera, create_frame or self.create_frame, load_states_to_cut
        )

    def stream_chunks(self, strategy: Strategy, session: ModelSession) -> Iterator[Row]:
        """Pass the chunks to `strategy`, and yield each row when the stream has reached exactly its cut."""
        ask = session.create_ask_function()
        start_frame = 0
        for end_frame, frame_indices in self._chunk_spans:
            commands = [command for command in self._get_heard_commands(end_frame) if command.frame >= start_frame]
            session.leakage_guard.max_frame_index = end_frame
            frames = [self.create_frame(frame_index, self.config.camera) for frame_index in frame_indices]
            history = self.create_history(session, end_frame)
            strategy.watch(Chunk(frames, commands, ask, session.dispatcher.templates, history))
            yield from (row for row in self.rows if _get_cut_frame(row) == end_frame)
            start_frame = end_frame

    def collect_memory(
        self, strategy: Strategy, row: Row, session: ModelSession, history: HistoryAccess | None = None
    ) -> list[PromptPart]:
        """Return the validated memory of `strategy` for `row`, at the latest frame that `session` allows.

        `history` replaces that of the context, for a rollout that continues past the cut.
        """
        public_fields = (
            session.leakage_guard.max_frame_index,
            self.index.get_prompt(row),
            self._get_heard_commands(_get_cut_frame(row)),
            session.create_ask_function(),
            session.dispatcher.templates,
            history or self.create_history(session, _get_cut_frame(row)),
        )
        if isinstance(strategy, PrivilegedStrategy):
            subtasks = self.index.load_subtasks(row)
            parts = strategy.memory(PrivilegedQueryContext(*public_fields, row, partial(self._read_log, row), subtasks))
        else:
            parts = strategy.memory(QueryMoment(*public_fields))
        name = get_strategy_name(type(strategy))
        if not isinstance(parts, list | tuple):
            raise UserError(f"{name}.memory returned {parts!r:.40}; return a list of text, images and clips")
        memory = convert_parts(parts, self.config.picture_px)
        image_count = len(list_images(memory))
        if image_count > self.config.images:
            raise UserError(
                f"{name}.memory returned {image_count} images, counting each frame of a clip; return at most "
                f"{self.config.images}, or raise --images"
            )
        session.leakage_guard.check_parts(memory)
        return memory

    def get_prompt(self, row: Row, memory: Sequence[PromptPart]) -> Prompt:
        """Return the prompt of `row` that follows `memory`."""
        commands = [command for command in self._commands if command.frame < _get_cut_frame(row)]
        return add_command_times(self.index.get_prompt(row), commands, memory)

    def _get_heard_commands(self, end_frame: int) -> list[TimedCommand]:
        return [command for command in self._commands if command.frame < end_frame] if self.config.hear else []

    def _read_log(self, row: Row, seen: bool = False) -> list[LogEntry]:
        return build_log(self.index, row, self._sightings if seen else ())

    @cached_property
    def _sightings(self) -> list[Sighting]:
        """Kept here, because concurrent episodes would evict each other from the cache of the index."""
        return self._render_thread.run_task(self.rows[0].context, partial(self.index.load_sightings, self.rows[0]))


def _get_cut_frame(row: Row) -> int:
    return row.context_frames[1]
