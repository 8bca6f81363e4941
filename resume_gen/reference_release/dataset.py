"""The reference release as an `ExternalDataset`."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NoReturn, Self

from datagen.constants import CAMERAS, FPS
from datagen.core.check import Check
from datagen.core.external_dataset import CheckOutcome, ExternalDataset
from datagen.core.measurements import AuditMeasurements
from datagen.core.scoring import BaselineSolver
from datagen.dataset import layout
from datagen.dataset.labels import Subtasks
from datagen.dataset.manifest import FORMAT_VERSION, EpisodeSettings, Manifest, ManifestRun
from datagen.dataset.parsing import CorruptFileError, read_json_lines
from datagen.dataset.reader import EpisodeReader, VideoInfo
from datagen.dataset.schema import Row
from datagen.dataset.video import open_video
from datagen.errors import UserError
from datagen.language.phrasing import format_count
from resume_gen.reference_release import audit, checks
from resume_gen.reference_release.baselines import BASELINES
from resume_gen.reference_release.conversion import DATASET_ID, FAMILY, ReferenceRow, convert_row
from resume_gen.schema import CONTEXT_TYPE

_UNKNOWN_SETTINGS = EpisodeSettings(house={}, object_library=None, pace=1.0, tries_per_house=1, family={})


class _VideoReader(EpisodeReader):
    """Reads the videos of one episode. Its other files belong to another simulator."""

    def list_cameras(self) -> list[str]:
        return [camera for camera in CAMERAS if (self.directory / layout.get_video_path(camera)).is_file()]

    def load_video_info(self) -> dict[str, VideoInfo]:
        return {camera: self._read_video_header(camera) for camera in self.list_cameras()}

    def _read_video_header(self, camera: str) -> VideoInfo:
        path = self.directory / layout.get_video_path(camera)
        with open_video(path) as (_, stream):
            if stream.average_rate and round(float(stream.average_rate)) != FPS:
                raise CorruptFileError(path, f"it has {float(stream.average_rate):g} frames per second, not {FPS}")
            codec = stream.codec_context
            return VideoInfo(renderer=DATASET_ID, width=codec.width, height=codec.height, depth=False, masks=False)

    def open_trajectory(self) -> NoReturn:
        videos = ", ".join(map(layout.get_video_path, self.list_cameras())) or "none"
        raise UserError(
            "the reference release has no scenes, states or trajectories that can be loaded, so only cameras with a "
            f"video can be read. Videos in {self.directory}: {videos}"
        )


class ReferenceDataset(ExternalDataset):
    @classmethod
    def open(cls, root: Path | str) -> Self:
        """Return the release at `root`, with one run per seed. Malformed lines raise only when rows are read."""
        root = Path(root)
        episodes_by_seed: dict[int, set[str]] = defaultdict(set)
        path = root / layout.get_eval_path(FAMILY) / layout.QUERIES_FILE
        for row in read_json_lines(path, convert_row, on_error=lambda _: None):
            episodes_by_seed[row.seed].add(row.episode)
        runs = tuple(
            ManifestRun(
                generator=FAMILY,
                context_type=CONTEXT_TYPE,
                families=(FAMILY,),
                seed=seed,
                n_episodes=len(episodes),
                dataset_id=DATASET_ID,
                config=_UNKNOWN_SETTINGS,
                episodes=tuple(sorted(episodes)),
            )
            for seed, episodes in sorted(episodes_by_seed.items())
        )
        return cls(root, Manifest(format_version=FORMAT_VERSION, package_version="", mujoco_version="", runs=runs))

    @property
    def families(self) -> list[str]:
        return [FAMILY]

    def get_episode_reader(self, name: str, episode: str) -> _VideoReader:
        return _VideoReader(self.root / layout.get_episode_path(CONTEXT_TYPE, episode))

    def read_rows(self, family: str, model: type[Row]) -> Iterator[Any]:
        return read_json_lines(self.get_eval_file(family, layout.QUERIES_FILE), convert_row)

    def read_ablations(self, family: str, model: type[Row]) -> Iterator[Any]:
        path = self.get_eval_file(family, layout.ABLATIONS_FILE)
        return read_json_lines(path, convert_row) if path.exists() else iter(())

    def get_baselines(self) -> Mapping[str, BaselineSolver[Any]]:
        return BASELINES

    def get_row_secret(self, row: ReferenceRow) -> bytes:
        return row.source_digest

    def build_subtasks(self, row: ReferenceRow) -> Subtasks:
        fields: dict[str, Any] = {"commands": row.commands, "subtasks": [], "n_frames": row.context_frames[1] + 1}
        return Subtasks.model_construct(**fields)

    def get_grading_notes(self) -> list[str]:
        notes = [
            "This is the reference release, so only rows were read. Skipped: the execution track and frame coverage.",
            "Chance assumes that m is uniform, which it is not in the reference release; datagen audit measures it.",
        ]
        rows = self.read_rows(FAMILY, ReferenceRow)
        if invalid_count := sum(any(any(check.function(row)) for check in checks.ROW_CHECKS) for row in rows):
            notes.append(f"datagen validate rejects {format_count(invalid_count, 'row')}; none is left out here.")
        return notes

    def audit_rows(self) -> AuditMeasurements:
        return audit.audit_rows(self.read_rows(FAMILY, ReferenceRow))

    def get_validation_notes(self) -> list[str]:
        readers = [self.get_episode_reader(FAMILY, name) for run in self.manifest.runs for name in run.episodes]
        notes = [
            f"This is the reference release: it has no {layout.MANIFEST_FILE}, and its rows have no dataset_id.",
            "Skipped: the checks of settings, stats.json, scenes, subtasks.json, states and wording, and --replay.",
        ]
        if missing_count := sum(not reader.list_cameras() for reader in readers):
            notes.append(f"Skipped: the video check of {format_count(missing_count, 'episode')} without videos.")
        if not self.get_eval_file(FAMILY, layout.ABLATIONS_FILE).exists():
            notes.append(f"Skipped: the ablations, because there is no {layout.ABLATIONS_FILE}.")
        return notes

    def run_checks(self, episodes: Collection[str]) -> Iterator[CheckOutcome]:
        errors: list[CorruptFileError] = []
        rows = self._read_valid_rows(layout.QUERIES_FILE, episodes, errors)
        ablations = self._read_valid_rows(layout.ABLATIONS_FILE, episodes, errors)
        all_rows = [*rows, *ablations]
        lines = [(f"{error.path.name}, line {error.line_number}", error) for error in errors]
        yield _run_check(checks.check_row_schema, [*lines, *((row.query_id, None) for row in all_rows)])
        id_counts = Counter(row.query_id for row in all_rows)
        yield _run_check(checks.check_unique_id, [(row.query_id, row) for row in all_rows], id_counts)
        for check in checks.ROW_CHECKS:
            yield _run_check(check, [(row.query_id, row) for row in rows])
        rows_by_id = {row.query_id: row for row in rows}
        yield _run_check(checks.check_ablation, [(row.query_id, row) for row in ablations], rows_by_id)
        rows_by_reader = defaultdict(list)
        for row in rows:
            rows_by_reader[self.get_episode_reader(FAMILY, row.episode)].append(row)
        video_problems = [
            (reader.name, list(checks.check_videos.function(reader, episode_rows)))
            for reader, episode_rows in rows_by_reader.items()
            if reader.list_cameras()
        ]
        yield CheckOutcome(checks.check_videos, video_problems)

    def _read_valid_rows(
        self, file_name: str, episodes: Collection[str], errors: list[CorruptFileError]
    ) -> list[ReferenceRow]:
        """Return the rows of `episodes` (if empty, of all) in `file_name`. Append malformed lines to `errors`."""
        path = self.get_eval_file(FAMILY, file_name)
        rows = read_json_lines(path, convert_row, errors.append) if path.exists() else ()
        return [row for row in rows if not episodes or row.episode in episodes]


def _run_check(check: Check, subjects: Iterable[tuple[str, object]], *arguments: object) -> CheckOutcome:
    """Call `check` with each of `subjects`, which are paired with their ids, followed by `arguments`."""
    return CheckOutcome(check, [(name, list(check.function(subject, *arguments))) for name, subject in subjects])
