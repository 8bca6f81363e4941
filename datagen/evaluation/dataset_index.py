"""Looks up a dataset's rows by id and by axis, and caches their scenes and labels."""

import gc
import hashlib
import hmac
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from datagen import registry
from datagen.constants import FPS
from datagen.core.generator import DifficultyConfig
from datagen.core.scoring import BaselineSolver, Prompt
from datagen.dataset import layout
from datagen.dataset.checksums import compute_file_digest
from datagen.dataset.labels import Subtasks
from datagen.dataset.manifest import EpisodeSettings
from datagen.dataset.parsing import CorruptFileError, wrap_read_errors
from datagen.dataset.reader import Dataset
from datagen.dataset.schema import Row
from datagen.errors import UserError
from datagen.evaluation.locking import DATASET_LOCK
from datagen.evaluation.row_filter import RowFilter, format_axis_labels
from datagen.language.phrasing import format_list
from datagen.planning.sightings import Sighting
from datagen.utils.paths import expand_user_path

if TYPE_CHECKING:
    from datagen.sim.scene import Scene
    from datagen.world.catalog import Catalog

MAIN_CUE, ALL_CUES = "bare", "all"
MAIN_GROUP = "main"
SCENE_CACHE_SIZE = 4  # lets a few threads work on different episodes without evictions
_DIFFICULTY_DEFAULTS = DifficultyConfig().model_dump()
SHARED_AXES = frozenset({"family", "cue", "group", "seed", "house", "episode", "split", *_DIFFICULTY_DEFAULTS})
"""The axes that every family has and that never depend on a row's answer."""
GAP_AXIS = "gap_s"
_GAP_BIN_EDGES_S = (0, 30, 120, 300, 600, 1800, 3600, 7200, 14400)
_NON_WORD_LABEL = re.compile(r"\d+(\.\d+)?|true|false|none")
_ID_DIGITS = 20
_OPAQUE_ID_PATTERN = re.compile(f"q[0-9a-f]{{{_ID_DIGITS}}}")
_ABLATION_ID_PARTS = 4


def get_row_axes(row: Row, settings: EpisodeSettings) -> dict[str, Any]:
    """Return the axis values of `row`. `context_minutes` is from `settings`, or else the context's whole minutes."""
    run_axes = {name: settings.family.get(name, default) for name, default in _DIFFICULTY_DEFAULTS.items()}
    minutes = run_axes["context_minutes"] or row.context_frames[1] // (60 * FPS)
    run_axes |= {"context_minutes": int(minutes) if minutes == int(minutes) else minutes, "seed": row.seed}
    family = registry.get_family(row.family)
    axes = {"cue": row.cue, "kind": row.kind, "group": MAIN_GROUP, **family.get_axes(row)}
    if (gap_s := family.get_evidence_gap_s(row)) is not None:
        axes[GAP_AXIS] = format_gap_range(gap_s)
    return axes | run_axes


def format_gap_range(gap_s: float) -> str:
    """Return the label of the range of seconds that has `gap_s`, such as `120-300`. It excludes its upper bound."""
    for low, high in pairwise(_GAP_BIN_EDGES_S):
        if gap_s < high:
            return f"{low}-{high}"
    return f"{_GAP_BIN_EDGES_S[-1]}+"


@contextmanager
def disable_garbage_collection() -> Iterator[None]:
    """Pause the cycle collector, which doubles the time to create many small, acyclic rows and scores."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


class DatasetIndex:
    """The rows of the dataset at `root`. Files are read lazily."""

    has_labels = True  # False for a hidden test set, whose rows can be answered but not scored.
    is_external = False  # True for an `ExternalDataset`, which has no scenes, states, logs or query images.

    def __init__(self, root: Path | str) -> None:
        self.dataset = self._open_dataset(expand_user_path(root).absolute())
        if not self.dataset.families:
            raise UserError(f"{root} holds no episodes yet; generate some, without plan_only=true")
        self._row_tables: dict[tuple[str, bool], dict[str, Row]] = {}
        self._opaque_ids: dict[str, str] = {}
        self._rows_by_opaque_id: dict[str, Row] = {}
        self._unhashed_rows = self._iterate_rows()
        self._get_cached_catalog = cache(self.dataset.load_catalog)
        self._get_cached_scene = lru_cache(maxsize=SCENE_CACHE_SIZE)(self._load_scene)
        self._get_cached_sightings = lru_cache(maxsize=SCENE_CACHE_SIZE)(self._compute_sightings)
        self._get_cached_subtasks = lru_cache(maxsize=SCENE_CACHE_SIZE)(self._load_subtasks)

    @staticmethod
    def _open_dataset(root: Path) -> Dataset:
        return Dataset.open(root)

    def __reduce__(self) -> tuple[type, tuple[Path]]:
        return type(self), (self.dataset.root,)

    def get_rows_by_id(self, family: str, ablations: bool = False) -> dict[str, Row]:
        """Return the main rows of `family`, or its ablation rows if `ablations`, keyed by `query_id`."""
        with DATASET_LOCK:
            if (family, ablations) not in self._row_tables:
                read_rows = self.dataset.read_ablations if ablations else self.dataset.read_rows
                with disable_garbage_collection():
                    rows = read_rows(family, registry.get_family(family).row_model)
                    self._row_tables[family, ablations] = {row.query_id: row for row in rows}
            return self._row_tables[family, ablations]

    def select_families(self, requested: object = None) -> list[str]:
        """Return the `requested` family names (by default, all) in dataset order. Raises `UserError` for others."""
        names = format_axis_labels(requested) if requested else self.dataset.families
        if missing_families := [name for name in names if name not in self.dataset.families]:
            raise UserError(
                f"{self.dataset.root} has no {missing_families[0]} rows; it holds {format_list(self.dataset.families)}"
            )
        return [family for family in self.dataset.families if family in names]

    def select_rows(self, row_filter: RowFilter) -> list[Row]:
        """Return the rows that match `row_filter`. If it has no `cue`, only main rows match."""
        cues = {cue.lower() for cue in row_filter.get_labels("cue")} or {MAIN_CUE}
        families = self.select_families(row_filter.get_labels("family"))
        rows = [row for family in families for row in self._select_by_cue(family, cues)]
        axes = [axis for axis in row_filter.labels_by_axis if axis not in ("family", "cue")]
        if not axes or not rows:
            return rows
        axes_by_row = [self._get_filter_axes(row) for row in rows]
        known_axes = {axis for row_axes in axes_by_row for axis in row_axes}
        if unknown_axes := [axis for axis in axes if axis not in known_axes]:
            raise UserError(
                f"there is no axis {unknown_axes[0]!r}; use {format_list(sorted({'family', *known_axes}), 'or')}"
            )
        return [
            row
            for row, row_axes in zip(rows, axes_by_row, strict=True)
            if all(row_filter.matches_axis(axis, row_axes) for axis in axes)
        ]

    def require_rows(self, row_filter: RowFilter) -> list[Row]:
        """Like `select_rows`, but raise `UserError` if no row matches, or if `row_filter` has an invalid label."""
        rows = self.select_rows(row_filter)
        if gap_labels := row_filter.get_labels(GAP_AXIS):
            self._check_labels(GAP_AXIS, gap_labels)
        if not rows:
            raise UserError(f"no row of {self.dataset.root} has {str(row_filter) or 'been kept'}; ask for other values")
        for axis, requested in row_filter.labels_by_axis.items():
            if axis != "family" and len(requested) > 1:  # a single invalid label matches no row
                self._check_labels(axis, requested)
        return rows

    def _check_labels(self, axis: str, requested: Sequence[str]) -> None:
        """Raise `UserError` for a word in `requested` that no row has on `axis` and that no family declares."""
        valid_labels = {ALL_CUES} if axis == "cue" else set()
        if axis == GAP_AXIS:
            valid_labels.update(map(format_gap_range, _GAP_BIN_EDGES_S))
        for name in self.dataset.families:
            family = registry.get_family(name)
            valid_labels.update(family.axis_labels.get(axis, ()))
            if axis in family.row_model.model_fields:
                valid_labels.update(
                    arg for arg in get_args(family.row_model.model_fields[axis].annotation) if isinstance(arg, str)
                )
            for row in self._select_by_cue(name, {ALL_CUES if axis == "cue" else MAIN_CUE}):
                row_axes = self._get_filter_axes(row)
                if axis in row_axes:
                    valid_labels.update(format_axis_labels(row_axes[axis]))
        valid_lowercase = {label.lower() for label in valid_labels}
        for label in requested:
            is_number = axis != GAP_AXIS and _NON_WORD_LABEL.fullmatch(label.lower())
            if label.lower() not in valid_lowercase and not is_number:
                choices = format_list(sorted(valid_labels), "or")
                raise UserError(f"no row of {self.dataset.root} has {axis}={label}; use {choices:.500}")

    def _get_filter_axes(self, row: Row) -> dict[str, Any]:
        settings = self.get_settings(row)
        return get_row_axes(row, settings) | {"house": row.house, "episode": row.episode, "split": settings.split_name}

    @property
    def notes(self) -> list[str]:
        """Sentences that accompany every score on this dataset."""
        return []

    def get_baselines(self, family: str) -> Mapping[str, BaselineSolver[Any]]:
        return registry.get_family(family).baselines

    def require_recordings(self, feature: str) -> None:
        """Raise `UserError` if this is an external dataset, on which `feature` cannot work."""
        if self.is_external:
            raise UserError(
                f"{feature} needs the scenes, states or logs of a generated dataset, and {self.dataset.root} has only "
                "rows and videos that can be read; use the reading track without privileged strategies"
            )

    def get_prompt(self, row: Row) -> Prompt:
        """Return the text that every solver gets for `row`."""
        return registry.get_family(row.family).get_prompt(row)

    def compute_context_digest(self, row: Row) -> str:
        """Return a hash that identifies the recording of the episode of `row`."""
        directory = self.dataset.get_reader_for_row(row).directory
        return compute_file_digest(directory / layout.get_state_path(layout.FINAL_STATE_ID))

    def get_opaque_id(self, row: Row) -> str:
        """Return the id that solvers see for `row`: an HMAC of its `query_id`.

        The key is the start state file, which no solver has, so guessed `query_id`s cannot be tested against the id.
        """
        if row.query_id not in self._opaque_ids:
            digest = hmac.digest(
                self._load_row_secret(row), f"{row.dataset_id} {row.query_id}".encode(), hashlib.sha256
            )
            opaque_id = f"q{digest.hex()[:_ID_DIGITS]}"
            self._rows_by_opaque_id[opaque_id] = row
            self._opaque_ids[row.query_id] = opaque_id
        return self._opaque_ids[row.query_id]

    def _load_row_secret(self, row: Row) -> bytes:
        with wrap_read_errors(self.dataset.root / row.context / row.start_state) as path:
            return path.read_bytes()

    def find_row(self, row_id: str) -> Row | None:
        """Return the row whose `query_id` or opaque id is `row_id`, or None."""
        opaque_id = row_id.lower()
        if _OPAQUE_ID_PATTERN.fullmatch(opaque_id):
            with DATASET_LOCK:
                while opaque_id not in self._rows_by_opaque_id and (row := next(self._unhashed_rows, None)):
                    self.get_opaque_id(row)
            return self._rows_by_opaque_id.get(opaque_id)
        family = next((family for family in self.dataset.families if row_id.startswith(f"{family}:")), None)
        if family is None:
            return None
        row = self.get_rows_by_id(family).get(row_id)
        if row is None and len(row_id.split(":")) >= _ABLATION_ID_PARTS:
            return self.get_rows_by_id(family, ablations=True).get(row_id)
        return row

    def get_row(self, row_id: str) -> Row:
        """Like `find_row`, but raise `UserError` if there is no row with `row_id`."""
        if isinstance(row_id, str) and (row := self.find_row(row_id)):
            return row
        raise UserError(
            f"{self.dataset.root} has no row {row_id!r:.80}; give a query_id, or the id of one of its views"
        )

    def get_settings(self, row: Row) -> EpisodeSettings:
        if run := self.dataset.manifest.find_run(row.family, row.seed, row.dataset_id):
            return run.config
        raise CorruptFileError(
            self.dataset.root / layout.MANIFEST_FILE, f"it lists no run that {row.query_id} belongs to"
        )

    def load_catalog(self, row: Row) -> Catalog:
        """Return the catalog of `row`. It must be active while the row's family scores, solves or executes it."""
        return self._get_cached_catalog(row.family)

    def load_scene(self, row: Row) -> Scene:
        with DATASET_LOCK:
            return self._get_cached_scene(row.family, row.episode)

    def load_subtasks(self, row: Row) -> Subtasks:
        return self._get_cached_subtasks(row.family, row.episode)

    def load_sightings(self, row: Row) -> list[Sighting]:
        """Return the sightings of the whole episode of `row`, including those after its cut."""
        with DATASET_LOCK:
            return self._get_cached_sightings(row.family, row.episode)

    def _select_by_cue(self, family: str, cues: set[str]) -> list[Row]:
        main_rows = list(self.get_rows_by_id(family).values()) if cues & {MAIN_CUE, ALL_CUES} else []
        ablations = self.get_rows_by_id(family, ablations=True).values() if cues - {MAIN_CUE} else ()
        return main_rows + [row for row in ablations if cues & {row.cue, ALL_CUES}]

    def _iterate_rows(self) -> Iterator[Row]:
        for ablations in (False, True):
            for family in self.dataset.families:
                yield from self.get_rows_by_id(family, ablations).values()

    def _load_subtasks(self, family: str, episode: str) -> Subtasks:
        subtasks: Subtasks = self.dataset.get_episode_reader(family, episode).load_subtasks(
            registry.get_generator(family).subtasks_model
        )
        return subtasks

    def _compute_sightings(self, family: str, episode: str) -> list[Sighting]:
        from datagen.render.visibility.scene_query import compute_episode_sightings

        return compute_episode_sightings(self.dataset.get_episode_reader(family, episode))

    def _load_scene(self, family: str, episode: str) -> Scene:
        from datagen.sim.scene import Scene

        reader = self.dataset.get_episode_reader(family, episode)
        return Scene.load(reader.directory, reader.load_house())
