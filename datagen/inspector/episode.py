"""The view models of an episode's page and of a twin pair's page.

A corrupt file removes only the part of the page that depends on it, and is listed under `problems`.
"""

import filecmp
import json
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from markupsafe import Markup

from datagen.constants import CAMERAS
from datagen.core.display import DisplaySpec, EvidenceList, RowContext, TimelineTrack
from datagen.core.family import Family
from datagen.core.generator import AnyGenerator
from datagen.dataset import layout
from datagen.dataset.labels import DropFields, Subtasks
from datagen.dataset.parsing import HDF5_ERRORS, CorruptFileError, wrap_read_errors
from datagen.dataset.reader import EpisodeReader
from datagen.dataset.schema import Row
from datagen.evaluation.rollout_videos import BASE_POSE_STRIDE
from datagen.inspector.solver_outputs import ModelAnswer, RolloutVideo, SolverOutputsByRow
from datagen.render.floor_plan import PlanMarker, render_floor_plan_svg
from datagen.validation.family_files import EpisodeRows, FamilyFiles
from datagen.validation.report import ValidationReport, format_file_error
from datagen.world.catalog import FURNITURE, OBJECTS
from datagen.world.house import House

_MAX_BASE_POSES = 18_000  # One hour at `BASE_POSE_STRIDE`. A longer episode gets a larger stride.
_MAX_JSON_LIST_LENGTH = 24
_ROBOT_MARKER_SVG = '<g class="robot"><circle r="0.22"/><path d="M0.42 0L0.1 0.15V-0.15Z"/></g>'


class QueryImageLink(NamedTuple):
    camera: str
    link: str
    file: Path


class RowCard(NamedTuple):
    row: Row
    family: Family[Any]
    images: list[QueryImageLink]
    ablations: list[Row]
    drop_fields: DropFields | None
    solver_outputs: list[ModelAnswer | RolloutVideo]
    evidence: Sequence[EvidenceList] = ()

    def format_json(self) -> str:
        """Return the row as JSON, with each long list replaced by its length."""
        fields = {
            name: f"({len(value)} items)" if isinstance(value, list) and len(value) > _MAX_JSON_LIST_LENGTH else value
            for name, value in self.row.model_dump(mode="json").items()
        }
        return json.dumps(fields, indent=2, ensure_ascii=False)


@dataclass
class EpisodeView:
    generator: type[AnyGenerator]
    name: str
    display: DisplaySpec
    subtasks: Subtasks | None = None  # None if the file is corrupt.
    cards: list[RowCard] = field(default_factory=list)
    videos: dict[str, str] = field(default_factory=dict)  # Paths relative to the root, by camera.
    floor_plan: Markup | None = None
    # x, y and yaw in degrees, every `base_pose_stride` frames.
    base_path: list[list[float]] = field(default_factory=list)
    base_pose_stride: int = BASE_POSE_STRIDE
    problems: list[str] = field(default_factory=list)

    @property
    def relative_directory(self) -> str:
        return layout.get_episode_path(self.generator.context_type, self.name)

    @property
    def command_captions(self) -> list[tuple[int, str]]:
        assert self.subtasks
        return [(command.frame, command.text) for command in self.subtasks.commands]

    @property
    def segment_captions(self) -> list[tuple[int, int, str]]:
        assert self.subtasks
        return [(segment.start_frame, segment.end_frame, segment.instruction) for segment in self.subtasks.segments]

    @property
    def timeline_tracks(self) -> list[TimelineTrack]:
        """The family's timeline tracks, and one for the units that they omit, such as chores."""
        assert self.subtasks
        tracks = list(self.display.get_timeline_tracks(self.subtasks))
        shown_unit_ids = {unit_id for track in tracks for unit_id in track.labels_by_unit_id}
        other_units = {unit.unit_id: "" for unit in self.subtasks.subtasks if unit.unit_id not in shown_unit_ids}
        return [*tracks, TimelineTrack("Other work", other_units, is_secondary=True)] if other_units else tracks


def build_episode_view(
    family_files: FamilyFiles,
    episode_rows: EpisodeRows,
    validation_report: ValidationReport,
    solver_outputs: SolverOutputsByRow,
) -> EpisodeView:
    """Load the episode of `episode_rows`, with its findings in `validation_report` and its `solver_outputs`."""
    generator = family_files.generator
    reader = family_files.dataset.get_episode_reader(generator.name, episode_rows.name)
    view = EpisodeView(generator, episode_rows.name, generator.families[0].display)
    view.problems += _iter_episode_findings(validation_report, generator.name, episode_rows)

    @contextmanager
    def record_corruption() -> Iterator[None]:
        try:
            yield
        except CorruptFileError as error:
            problem = format_file_error(error, family_files.dataset.root)
            if not any(problem in reported for reported in view.problems):
                view.problems.append(problem)

    with record_corruption():
        view.subtasks = reader.load_subtasks(generator.subtasks_model)
    with record_corruption():
        view.videos = {camera: f"{view.relative_directory}/{file}" for camera, file in find_video_files(reader).items()}
    with record_corruption():
        view.base_path, view.base_pose_stride = _load_base_path(reader)
    view.cards = list(_build_row_cards(family_files, episode_rows, reader, view.relative_directory, solver_outputs))
    if view.subtasks:
        with record_corruption():
            view.cards = list(_add_evidence(view.cards, reader, view.subtasks, is_damaged=not validation_report.ok))
    with record_corruption():
        # Over hours the path would cover the plan, and a larger stride would draw it through walls.
        has_path = view.base_pose_stride == BASE_POSE_STRIDE
        view.floor_plan = render_episode_floor_plan(reader, view.base_path, view.cards, has_path)
    return view


def _add_evidence(
    cards: Sequence[RowCard], reader: EpisodeReader, subtasks: Subtasks, is_damaged: bool
) -> Iterator[RowCard]:
    """Yield `cards` with their evidence. If the dataset `is_damaged`, its files may name things that do not exist."""
    house = reader.load_house()
    overrides = reader.load_state_overrides()
    for card in cards:
        context = RowContext(house, subtasks, overrides.get(card.row.state_id))
        try:
            card = card._replace(evidence=card.family.display.get_evidence(card.row, context))
        except LookupError, StopIteration, ValueError:
            if not is_damaged:
                raise
        yield card


def find_video_files(reader: EpisodeReader) -> dict[str, str]:
    """Return, by camera, the names of the episode's rendered video files that still exist."""
    video_info = reader.load_video_info()
    videos = {camera: layout.get_video_path(camera) for camera in CAMERAS if camera in video_info}
    return {camera: file for camera, file in videos.items() if _has_file(reader, file)}


def _iter_episode_findings(
    validation_report: ValidationReport, generator: str, episode_rows: EpisodeRows
) -> Iterator[str]:
    ids = {
        episode_rows.name,
        *(row.query_id for row in episode_rows.rows),
        *(dropped.row.query_id for dropped in episode_rows.dropped),
    }
    for check in validation_report.failures:
        if check.family == generator:
            yield from (f"{check.name}: {finding.problem}" for finding in check.findings if finding.id in ids)


def _has_file(reader: EpisodeReader, file: str) -> bool:
    try:
        return (reader.directory / file).is_file()
    except OSError:  # The name exceeds the file system's length limit.
        return False


def _load_base_path(reader: EpisodeReader) -> tuple[list[list[float]], int]:
    """Return at most `_MAX_BASE_POSES` poses of the base, and the number of frames between them."""
    with (
        reader.open_trajectory() as file,
        wrap_read_errors(reader.directory / layout.TRAJECTORY_FILE, error_types=HDF5_ERRORS),
    ):
        poses = np.atleast_2d(np.asarray_chkfinite(file["base_pose"], dtype=float))
        stride = max(BASE_POSE_STRIDE, math.ceil(len(poses) / _MAX_BASE_POSES))
        x, y, _, qw, _, _, qz = poses.reshape(len(poses), 7)[::stride].T
    return build_base_path(x, y, 2 * np.arctan2(qz, qw)), stride


def build_base_path(x: np.ndarray, y: np.ndarray, yaw: np.ndarray) -> list[list[float]]:
    """Return `[x, y, yaw in degrees]` for each pose, rounded to keep the page small."""
    return np.column_stack([x.round(2), y.round(2), np.degrees(yaw).round()]).tolist()


def render_episode_floor_plan(
    reader: EpisodeReader, base_path: list[list[float]], cards: Sequence[RowCard] = (), has_path: bool = True
) -> Markup:
    """Return the episode's floor plan as SVG, with the evidence of `cards` and, if `has_path`, with `base_path`.

    Raises `CorruptFileError` for an invalid house.
    """
    house = reader.load_house()
    if defect := next(_iter_house_defects(house), None):
        raise CorruptFileError(reader.directory / layout.HOUSE_FILE, f"no floor plan can be drawn from it ({defect})")
    path = [(x, y) for x, y, _ in base_path] if has_path else []
    markers_by_row = {
        card.row.state_id: [
            PlanMarker(entry.marker, entry.position, entry.style)
            for evidence in card.evidence
            for entry in evidence.entries
            if entry.position
        ]
        for card in cards
        if card.evidence
    }
    return Markup(render_floor_plan_svg(house, path, _ROBOT_MARKER_SVG if base_path else "", markers_by_row))


def _iter_house_defects(house: House) -> Iterator[str]:
    """Describe the values in `house` that pass parsing, but that `render_floor_plan_svg` cannot draw."""
    if not house.rooms:
        yield "it has no rooms"
    for room in house.rooms:
        if len(room.polygon) < 3 or not np.isfinite(room.polygon).all():
            yield f"room {room.id} has polygon={room.polygon}; expected at least 3 finite corners"
        if not np.isfinite(room.wall.rgb).all():
            yield f"room {room.id} has wall.rgb={room.wall.rgb}; expected finite values"
    for furniture in house.furniture:
        if furniture.kind not in FURNITURE:
            yield f"{furniture.name} has kind={furniture.kind!r}, which is not in the catalog"
        if not np.isfinite([*furniture.pos, *furniture.size, furniture.yaw]).all():
            yield f"{furniture.name} has a pos, size or yaw that is not finite"
    for obj in house.objects:
        if obj.room is not None and obj.category not in OBJECTS:
            yield f"{obj.name} has category={obj.category!r}, which is not in the catalog"


def _build_row_cards(
    family_files: FamilyFiles,
    episode_rows: EpisodeRows,
    reader: EpisodeReader,
    episode_directory: str,
    solver_outputs: SolverOutputsByRow,
) -> Iterator[RowCard]:
    families = {family.name: family for family in family_files.generator.families}
    rows: list[tuple[Row, DropFields | None]] = [(row, None) for row in episode_rows.rows]
    for dropped in episode_rows.dropped:
        rows.append((dropped.row, DropFields(drop_reason=dropped.reason, drop_detail=dropped.detail)))
    for row, drop_fields in rows:
        images = [
            QueryImageLink(camera, f"{episode_directory}/{file}", reader.directory / file)
            for camera, file in row.query_images or ()
            if file and _has_file(reader, file)
        ]
        ablations = [ablation for ablation in episode_rows.ablations if ablation.start_state == row.start_state]
        family = families.get(row.family, family_files.family)
        yield RowCard(row, family, images, ablations, drop_fields, solver_outputs.get(row.query_id, []))


class TwinComparison(NamedTuple):
    state_id: str
    cards: tuple[RowCard | None, RowCard | None]
    findings: dict[str, bool]  # Maps each finding's text to whether it is what twins must satisfy.


def compare_twins(first: EpisodeView, second: EpisodeView) -> list[TwinComparison]:
    """Pair the rows of `first` and `second` by state id, and check each pair for equal inputs and opposite answers."""
    first_cards = {card.row.state_id: card for card in first.cards}
    second_cards = {card.row.state_id: card for card in second.cards}
    pairs = {
        state_id: (first_cards.get(state_id), second_cards.get(state_id)) for state_id in first_cards | second_cards
    }
    return [TwinComparison(state_id, cards, _compare_cards(*cards)) for state_id, cards in pairs.items()]


def _compare_cards(first: RowCard | None, second: RowCard | None) -> dict[str, bool]:
    if first is None or second is None:
        return {"One twin lacks this row": False}
    has_same_prompt = first.family.get_prompt(first.row) == second.family.get_prompt(second.row)
    findings = {"Same words" if has_same_prompt else "The words differ": has_same_prompt}
    if first.images or second.images:
        has_same_images = len(first.images) == len(second.images) and all(
            filecmp.cmp(first_image.file, second_image.file, shallow=False)
            for first_image, second_image in zip(first.images, second.images, strict=True)
        )
        findings["Identical pictures" if has_same_images else "The pictures differ"] = has_same_images
    first_answers = first.family.display.get_answers(first.row)
    second_answers = second.family.display.get_answers(second.row)
    has_opposite_answers = len(first_answers) == len(second_answers) and all(
        first_answer.is_same_in_twins or first_answer.value != second_answer.value
        for first_answer, second_answer in zip(first_answers, second_answers, strict=True)
    )
    findings["Opposite answers" if has_opposite_answers else "The answers are not opposite"] = has_opposite_answers
    return findings
