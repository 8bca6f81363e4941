"""Privileged strategies, which use the simulator's labels and so give upper bounds on memory."""

import zlib
from collections.abc import Iterable, Sequence

import numpy as np

from datagen.agents.frames import Frame, PromptPart
from datagen.agents.strategy import PrivilegedQueryContext, PrivilegedStrategy
from datagen.agents.templates import DEFAULT_PROMPTS, PromptTemplates
from datagen.core.scoring import LogEntry
from datagen.dataset.schema import Row
from datagen.errors import UserError
from datagen.evaluation.history import format_log_entries, format_log_legend, pad_key_frames


class OracleKeyFramesStrategy(PrivilegedStrategy):
    """Remembers the row's key frames, padded to `images` frames: the best possible selection of images."""

    name = "oracle-keyframes"

    @classmethod
    def check_rows(cls, rows: Sequence[Row], images: int) -> None:
        for row in rows:
            if not row.key_frames:
                raise UserError(f"{row.query_id} has no key frames, which {cls.name} needs; generate with this version")
        max_count = max(len({key.frame for key in row.key_frames}) for row in rows)
        if max_count > images:
            raise UserError(
                f"a row has {max_count} key frames, and {cls.name} shows them all; use --images {max_count}"
            )

    def get_privileged_memory(self, moment: PrivilegedQueryContext) -> list[PromptPart]:
        row = moment.row
        rng = np.random.default_rng(zlib.crc32(row.start_state.encode() + row.house.encode()))
        frames = pad_key_frames(
            (key.frame for key in row.key_frames), self.images, moment.subtasks, row.context_frames[1], rng
        )
        return format_key_frame_memory(map(moment.at, frames), moment.templates)


def format_key_frame_memory(frames: Iterable[Frame], templates: PromptTemplates = DEFAULT_PROMPTS) -> list[PromptPart]:
    """Return `frames` as a memory without timestamps, whose gaps would distinguish key frames from padding."""
    return [templates.format_prompt("oracle_keyframes_memory"), *frames]


class TextLogStrategy(PrivilegedStrategy):
    """Remembers the simulator's log of commands and actions."""

    name = "textlog"

    def get_privileged_memory(self, moment: PrivilegedQueryContext) -> list[PromptPart]:
        return _format_log_memory("textlog_memory", moment.log(), moment.templates)


class SightLogStrategy(PrivilegedStrategy):
    """Remembers the simulator's log of commands, actions and sightings."""

    name = "sightlog"

    def get_privileged_memory(self, moment: PrivilegedQueryContext) -> list[PromptPart]:
        return _format_log_memory("sightlog_memory", moment.log(seen=True), moment.templates)


def _format_log_memory(template_name: str, log: Sequence[LogEntry], templates: PromptTemplates) -> list[PromptPart]:
    return [templates.format_prompt(template_name, legend=format_log_legend(log), log=format_log_entries(log))]
