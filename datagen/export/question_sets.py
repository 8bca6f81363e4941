"""Exports chats with images, using the prompts of `datagen eval`, in a layout that Hugging Face `datasets` loads."""

import json
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import yaml
from PIL import Image

from datagen import registry
from datagen.agents import prompts
from datagen.agents.config import EvalConfig
from datagen.agents.frames import Frame, FrameCache, PromptPart
from datagen.agents.prompts import ChatTurn
from datagen.agents.strategies.privileged import format_key_frame_memory
from datagen.agents.strategies.textual import AppendedNotesStrategy
from datagen.agents.strategy import Chunk
from datagen.agents.streaming import compute_chunk_spans
from datagen.dataset import layout
from datagen.evaluation.dataset_index import DatasetIndex
from datagen.evaluation.history import pad_key_frames
from datagen.export.clips import ExportSource
from datagen.export.memory_targets import GroundTruthNoteWriter, RecallQuestionSampler
from datagen.export.output_directory import wrap_disk_full_error, write_directory_atomically
from datagen.export.selection import ImageSize, SelectedEpisode, map_episodes
from datagen.planning.sightings import SIGHTING_CAMERA
from datagen.render.raster import Rasteriser
from datagen.render.visibility.scene_query import RasterSceneQuery

SAMPLES_FILE = "metadata.jsonl"  # The file name that `datasets` expects.
_DEFAULT_EVAL_CONFIG = EvalConfig(model="any")


@dataclass(frozen=True)
class QuestionSetSummary:
    out: Path
    samples: dict[str, int]  # The sample count of each kind.


class ChatSample(NamedTuple):
    kind: str
    frame: int  # The frame on which the question is asked.
    turns: list[ChatTurn]
    reply: str
    query_id: str = ""


def export_question_set(
    index: DatasetIndex, episodes: list[SelectedEpisode], output_directory: Path, size: ImageSize, workers: int | None
) -> QuestionSetSummary:
    """Write the chat samples of `episodes`, with images of `size`, to `output_directory`, grouped by split."""
    key_frame_counts = [len(row.key_frames) for episode in episodes for row in episode.rows]
    image_count = max([_DEFAULT_EVAL_CONFIG.images, *key_frame_counts])
    sample_counts: Counter[str] = Counter()
    with write_directory_atomically(output_directory, last_entry=layout.DATASET_CARD_FILE) as staging_directory:
        export_episode = partial(_export_episode, index, staging_directory, size, image_count)
        for episode, records in zip(episodes, map_episodes(episodes, export_episode, workers), strict=True):
            with (staging_directory / episode.run.config.split_name / SAMPLES_FILE).open("a", encoding="utf-8") as file:
                file.writelines(f"{json.dumps(record)}\n" for record in records)
            sample_counts.update(record["kind"] for record in records)
        split_names = sorted({episode.run.config.split_name for episode in episodes})
        data_files = [{"split": name, "path": f"{name}/**"} for name in split_names]
        header = yaml.safe_dump({"configs": [{"config_name": "default", "data_files": data_files}]})
        card = f"---\n{header}---\nQuestions about a household robot's past.\n"
        (staging_directory / layout.DATASET_CARD_FILE).write_text(card, "utf-8")
    return QuestionSetSummary(output_directory, dict(sample_counts))


def _export_episode(
    index: DatasetIndex, staging_directory: Path, size: ImageSize, image_count: int, episode: SelectedEpisode
) -> list[dict[str, Any]]:
    """Write the images of `episode`, each only once, and return its records for `SAMPLES_FILE`."""
    episode_path = layout.get_episode_path(episode.run.context_type, episode.reader.name)
    split_directory = staging_directory / episode.run.config.split_name
    file_names: dict[Frame, str] = {}
    (split_directory / episode_path).mkdir(parents=True, exist_ok=True)

    def build_record(sample: ChatSample) -> dict[str, Any]:
        turns = [*sample.turns, ChatTurn("assistant", [sample.reply])]
        frames = [part for turn in turns for part in turn.parts if isinstance(part, Frame)]
        return {
            "file_names": [file_names.setdefault(frame, f"{episode_path}/{len(file_names)}.jpg") for frame in frames],
            "messages": [{"role": role, "content": list(map(_serialize_part, parts))} for role, parts in turns],
            "kind": sample.kind,
            "context": episode_path,
            "frame": sample.frame,
            "query_id": sample.query_id,
        }

    with index.dataset.load_catalog(episode.run.generator).activate():
        records = list(map(build_record, _ChatSampleBuilder(index, episode, size, image_count).iter_samples()))
    with wrap_disk_full_error(staging_directory.parents[1]):
        for frame, file_name in file_names.items():
            Image.fromarray(frame.pixels()).save(split_directory / file_name, quality=90)
    return records


def _serialize_part(part: PromptPart) -> dict[str, str | None]:
    return {"type": "text", "text": part} if isinstance(part, str) else {"type": "image", "text": None}


class _ChatSampleBuilder:
    """Builds the chat samples of one episode: benchmark rows, recall questions and notes."""

    def __init__(self, index: DatasetIndex, episode: SelectedEpisode, size: ImageSize, image_count: int) -> None:
        self._source = ExportSource(episode)
        self._image_count = image_count
        self._rows = [index.get_row(row.query_id) for row in episode.rows]
        self._qpos = self._source.load_trajectory_slice(0, self._source.subtasks.n_frames - 1)[0]
        self._rasteriser = Rasteriser(self._source.scene.model, *size)
        self._rng = np.random.default_rng(zlib.crc32(episode.reader.name.encode()))
        self._frame_cache = self._create_frame_cache(self._qpos)

    def iter_samples(self) -> Iterator[ChatSample]:
        scene = self._source.scene
        subtasks = self._source.subtasks
        scene_query = RasterSceneQuery(scene)
        sightings = scene_query.find_sightings(self._qpos)
        sampler = RecallQuestionSampler(subtasks, scene.house, scene_query, self._qpos, self._rng)
        yield from self._iter_row_samples()
        # Sample all questions before building their turns, since both draw from `self._rng`.
        questions = [
            *sampler.sample_count_questions(self._image_count),
            *sampler.sample_last_seen_questions(sightings),
            *sampler.sample_order_questions(),
        ]
        for question in questions:
            query_parts: list[PromptPart] = ["You now see:", Frame(question.frame, self._frame_cache), question.text]
            turns = self._build_turns(question.key_frames, question.frame, query_parts)
            yield ChatSample(question.kind, question.frame, turns, question.answer)
        yield from self._build_note_samples(GroundTruthNoteWriter(subtasks, sightings, scene.house))

    def _iter_row_samples(self) -> Iterator[ChatSample]:
        for row in self._rows:
            family = registry.get_family(row.family)
            cut = row.context_frames[1]
            if family.has_target_answers and row.key_frames:
                current_frame = Frame(
                    0, self._create_frame_cache(self._source.reader.load_state(row.state_id).qpos[None])
                )
                query_parts = prompts.build_query_turn(family, family.get_prompt(row), current_frame)
                turns = self._build_turns([key.frame for key in row.key_frames], cut, query_parts)
                answer = {"reasoning": ""} | family.get_target_answer(row).model_dump(mode="json")
                yield ChatSample("row", cut, turns, json.dumps(answer), row.query_id)

    def _build_turns(
        self, key_frames: Sequence[int], query_frame: int, query_parts: list[PromptPart]
    ) -> list[ChatTurn]:
        """Return a conversation with `key_frames`, padding frames up to `query_frame`, and `query_parts`."""
        frames = pad_key_frames(key_frames, self._image_count, self._source.subtasks, query_frame, self._rng)
        return prompts.build_conversation(
            prompts.QUERY_SYSTEM_PROMPT,
            format_key_frame_memory(Frame(index, self._frame_cache) for index in frames),
            query_parts,
        )

    def _build_note_samples(self, write_note: GroundTruthNoteWriter) -> list[ChatSample]:
        """Return a sample per chunk, answered by `write_note`. The real strategy supplies the prompts."""
        samples: list[ChatSample] = []
        strategy = AppendedNotesStrategy(self._image_count)
        notice = next((registry.get_family(row.family).get_prompt(row).notice for row in self._rows), "")

        def record_request(frames: list[int], parts: Sequence[PromptPart], **_: object) -> str:
            turns = [ChatTurn("system", [prompts.format_streaming_system_prompt(notice)]), ChatTurn("user", parts)]
            samples.append(ChatSample("note", frames[-1], turns, write_note(frames)))
            return samples[-1].reply

        for _, frames in compute_chunk_spans(
            [len(self._qpos) - 1], _DEFAULT_EVAL_CONFIG.chunk_s, _DEFAULT_EVAL_CONFIG.chunk_images
        ):
            ask_model: Any = partial(record_request, frames)
            strategy.watch(Chunk([Frame(index, self._frame_cache) for index in frames], (), ask_model))
        return samples

    def _create_frame_cache(self, qpos: np.ndarray) -> FrameCache:
        rasteriser = self._rasteriser
        return FrameCache(
            "", lambda frames: (rasteriser.picture(qpos[index], SIGHTING_CAMERA) for index in frames), rasteriser.width
        )
