"""Reads a family's files under `eval/`. Lines are parsed separately, so that a bad line does not hide the others."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import batched
from pathlib import Path
from typing import Any, NamedTuple

from datagen.core.family import Family
from datagen.core.generator import AnyGenerator
from datagen.dataset import layout
from datagen.dataset.labels import DropFields, DroppedRow
from datagen.dataset.manifest import ManifestRun
from datagen.dataset.parsing import CorruptFileError, parse_json_strict, read_json_strict, wrap_read_errors
from datagen.dataset.reader import Dataset
from datagen.dataset.schema import Row
from datagen.errors import UserError


class ParsedLine(NamedTuple):
    """A line of a row file, with either `row` or `error`. An unreadable file yields one line with an `error`."""

    file_name: str
    location: str  # The path and the line number.
    row: Any = None
    drop_fields: DropFields | None = None
    error: CorruptFileError | None = None


@dataclass
class EpisodeRows:
    """The rows of one episode, as the row files give them."""

    run: ManifestRun  # With empty `episodes`, which would otherwise be pickled with every worker job.
    name: str
    rows: list[Any] = field(default_factory=list)
    ablations: list[Any] = field(default_factory=list)
    dropped: list[DroppedRow[Any]] = field(default_factory=list)

    def __repr__(self) -> str:
        return self.name


@dataclass
class FamilyFiles:
    """The parsed row files and stats of `family` in `dataset`."""

    dataset: Dataset
    generator: type[AnyGenerator]
    family: Family[Any]

    @cached_property
    def runs(self) -> list[ManifestRun]:
        return self.dataset.manifest.get_runs(self.family.name)

    @property
    def revision(self) -> int:
        """The generator's revision, which is the same for all of its runs in a dataset."""
        return self.runs[0].revision

    @cached_property
    def lines(self) -> list[ParsedLine]:
        """The lines of the query, ablation and dropped files, in that order."""
        query_lines = list(self._read_lines(layout.QUERIES_FILE))
        main_rows = {line.row.query_id: line.row for line in query_lines if line.row}
        return [
            *query_lines,
            *(_share_equal_fields(line, main_rows) for line in self._read_lines(layout.ABLATIONS_FILE)),
            *self._read_lines(layout.DROPPED_FILE),
        ]

    @cached_property
    def locations_by_query_id(self) -> dict[str, list[str]]:
        """The `location` of every line that has a query id."""
        locations = defaultdict(list)
        for line in self.lines:
            if line.row:
                locations[line.row.query_id].append(line.location)
        return locations

    @cached_property
    def episodes(self) -> dict[str, EpisodeRows]:
        """The rows of every episode in the manifest, keyed by episode name."""
        episodes: dict[str, EpisodeRows] = {}
        for run in self.runs:
            run_without_episodes = run.model_copy(update={"episodes": ()})
            episodes |= {name: EpisodeRows(run_without_episodes, name) for name in run.episodes}
        for line in self.lines:
            if not line.row or line.row.episode not in episodes:
                continue
            episode = episodes[line.row.episode]
            if line.drop_fields:
                episode.dropped.append(DroppedRow(line.row, line.drop_fields.drop_reason, line.drop_fields.drop_detail))
            elif line.file_name == layout.QUERIES_FILE:
                episode.rows.append(line.row)
            else:
                episode.ablations.append(line.row)
        return episodes

    @cached_property
    def rows(self) -> list[Any]:
        return [line.row for line in self.lines if line.row and line.file_name == layout.QUERIES_FILE]

    @cached_property
    def stats(self) -> Any:
        return read_json_strict(
            self.dataset.get_eval_file(self.family.name, layout.STATS_FILE), self.family.stats_model, self.revision
        )

    def iter_subtasks(self) -> Iterator[tuple[EpisodeRows, Any]]:
        """Yield the rows and the parsed `subtasks.json` of every episode."""
        for name, episode_rows in self.episodes.items():
            reader = self.dataset.get_episode_reader(self.family.name, name)
            yield episode_rows, reader.load_subtasks(self.generator.subtasks_model)

    def _read_lines(self, file_name: str) -> Iterator[ParsedLine]:
        path = self.dataset.get_eval_file(self.family.name, file_name)
        relative_path = f"{layout.get_eval_path(self.family.name)}/{file_name}"
        try:
            with wrap_read_errors(path):
                raw_lines = path.read_bytes().splitlines()
        except CorruptFileError as error:
            yield ParsedLine(file_name, relative_path, error=error)
            return
        line_count = 0
        for line_number, raw_line in enumerate(raw_lines, 1):
            location = f"{relative_path}, line {line_number}"
            try:
                with wrap_read_errors(path, line_number):
                    text = raw_line.decode("utf-8-sig")
                if not text.strip():
                    continue
                row = parse_json_strict(text, self.family.row_model, self.revision, path, line_number)
                drop_fields = None
                if file_name == layout.DROPPED_FILE:
                    drop_fields = parse_json_strict(text, DropFields, self.revision, path, line_number)
                yield ParsedLine(file_name, location, row, drop_fields)
            except CorruptFileError as error:
                yield ParsedLine(file_name, location, error=error)
            line_count += 1
        if not line_count and file_name == layout.QUERIES_FILE:
            yield ParsedLine(file_name, f"{relative_path}, line 1", error=CorruptFileError(path, "the file is empty"))


def list_published_families(dataset: Dataset, generator: type[AnyGenerator]) -> list[Family[Any]]:
    """Return the families of `generator`, except those of which a release has excluded every row."""
    names = dataset.manifest.get_runs(generator.name)[0].families
    families = [family for family in generator.families if family.name in names]
    readers = dataset.list_episode_readers(generator.name)
    if families and any((reader.directory / layout.EXCLUDED_ROWS_FILE).exists() for reader in readers):
        return families
    return list(generator.families)


def open_family_files(dataset: Dataset, generator: type[AnyGenerator]) -> list[FamilyFiles]:
    return [FamilyFiles(dataset, generator, family) for family in list_published_families(dataset, generator)]


def group_episodes(families: Sequence[FamilyFiles]) -> list[list[EpisodeRows]]:
    """Return the episodes of one generator, with the rows of all its `families`, in groups of `episodes_per_group`."""
    group_size = families[0].generator.episodes_per_group
    groups = []
    for run in families[0].runs:
        for names in batched(run.episodes, group_size, strict=False):
            groups.append([_merge_episode_rows(families, name) for name in names])
    return groups


def _merge_episode_rows(families: Sequence[FamilyFiles], episode_name: str) -> EpisodeRows:
    merged = EpisodeRows(families[0].episodes[episode_name].run, episode_name)
    for family_files in families:
        episode_rows = family_files.episodes[episode_name]
        merged.rows += episode_rows.rows
        merged.ablations += episode_rows.ablations
        merged.dropped += episode_rows.dropped
    return merged


def load_generator_config(run: ManifestRun, generator: type[AnyGenerator], root: Path) -> Any:
    """Return the generator-specific settings of `run` as `generator.config_model`. `root` is for error messages."""
    with wrap_read_errors(root / layout.MANIFEST_FILE) as path:
        try:
            return generator.config_model.model_validate(run.config.family)
        except UserError as error:
            raise CorruptFileError(path, str(error)) from None


def _share_equal_fields(ablation_line: ParsedLine, main_rows: Mapping[str, Row]) -> ParsedLine:
    """Return `ablation_line` with its main row's objects in the fields that are equal, which saves memory."""
    ablation = ablation_line.row
    main_row = ablation and main_rows.get(ablation.query_id.rpartition(":")[0])
    if not main_row:
        return ablation_line
    equal_fields = {name: value for name, value in vars(main_row).items() if value == getattr(ablation, name)}
    return ablation_line._replace(row=ablation.model_copy(update=equal_fields))
