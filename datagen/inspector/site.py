"""Renders the site in a temporary directory, and installs it when it is complete.

Templates escape every value, so a dataset's text is never interpreted as HTML.
"""

import os
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from urllib.parse import quote

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from datagen import registry
from datagen.constants import FPS
from datagen.core.display import format_timestamp
from datagen.dataset import layout
from datagen.dataset.parsing import CorruptFileError
from datagen.dataset.reader import Dataset
from datagen.errors import UserError
from datagen.evaluation.rollout_videos import BASE_POSE_STRIDE
from datagen.inspector import links
from datagen.inspector.answer_views import THUMBNAIL_DIRECTORY, THUMBNAIL_NAME, AnswerView, AnswerViewBuilder
from datagen.inspector.episode import (
    EpisodeView,
    build_base_path,
    build_episode_view,
    compare_twins,
    render_episode_floor_plan,
)
from datagen.inspector.overview import FamilyView
from datagen.inspector.solver_outputs import ModelAnswer, RolloutVideo, SolverOutputsByRow, load_solver_outputs
from datagen.language.phrasing import format_count
from datagen.utils.files import flush_to_disk, wrap_disk_errors
from datagen.utils.locking import LOCK_FILE, WORK_DIRECTORY, create_temporary_directory, lock_directory
from datagen.utils.progress import ProgressReporter
from datagen.validation.family_files import FamilyFiles, group_episodes, open_family_files
from datagen.validation.report import ValidationReport
from datagen.validation.runner import ValidationConfig, validate_dataset

SITE_MARKER_FILE = "inspector.css"  # A directory with this file holds an earlier site, which may be replaced.
_STATIC_FILES = (SITE_MARKER_FILE, "player.js", "rows.js")


class PageWriter:
    def __init__(self, directory: Path, title: str, validation_report: ValidationReport, root_path: str = "..") -> None:
        """Create `directory` with the static files. `root_path` is the dataset root, relative to the installed site."""
        self._root_path = root_path
        self.directory = directory
        self.validation_report = validation_report
        self.page_count = 0
        self._templates = Environment(
            loader=PackageLoader(__package__),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
        self._templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
        self._templates.filters.update(
            timestamp=format_timestamp, pluralize=format_count, number="{:,}".format, percent="{:.1%}".format
        )
        self._templates.globals.update(
            title=title, validation_report=validation_report, links=links, fps=FPS, stride=BASE_POSE_STRIDE
        )
        directory.mkdir()
        for name in _STATIC_FILES:
            (directory / name).write_bytes((files(__package__) / "static" / name).read_bytes())

    def write_page(self, page: str, template: str, **values: object) -> None:
        """Render `template` with `values` to `page`, a path relative to the site's directory."""

        def get_page_url(path: str) -> str:
            return "../" * page.count("/") + quote(path)

        def get_dataset_url(path: str) -> str:
            return get_page_url(f"{self._root_path}/{path}")

        text = self._templates.get_template(template).render(
            get_page_url=get_page_url, get_dataset_url=get_dataset_url, **values
        )
        (self.directory / page).parent.mkdir(exist_ok=True)
        (self.directory / page).write_text(text, encoding="utf-8", errors="replace")
        self.page_count += 1


@dataclass(frozen=True)
class SiteSummary:
    index: Path
    pages: int
    failed_checks: list[str]
    shortcuts: list[str]  # The solvers without memory that beat chance.


def write_site(
    root: Path, workers: int | None = None, out: Path | None = None, results: Sequence[Path] = ()
) -> SiteSummary:
    """Validate the dataset at `root` with `workers` processes, write its site, and return a summary.

    The site goes to `out` if given, and `root` is then not modified. `results` are the paths of solver outputs.
    """
    root = root.absolute()
    site_directory = out.absolute() if out else root / links.SITE_DIRECTORY
    _check_site_directory(root, site_directory, is_inside_root=not out)
    locked_directory = out or root
    solver_outputs = load_solver_outputs(results, root)
    with lock_directory(locked_directory), create_temporary_directory(locked_directory) as work_directory:
        validation_report = validate_dataset(root, ValidationConfig(workers=workers))
        generators = _open_generators(root)
        all_family_files = [family_files for generator_files in generators for family_files in generator_files]
        root_path = os.path.relpath(root.resolve(), site_directory.resolve())
        writer = PageWriter(work_directory / "new", root.resolve().name, validation_report, root_path)
        families = [FamilyView(family_files, validation_report, solver_outputs) for family_files in all_family_files]
        manifest = all_family_files[0].dataset.manifest if all_family_files else None
        writer.write_page(links.INDEX_PAGE, "overview.html", families=families, manifest=manifest)
        answer_builder = AnswerViewBuilder(root, writer.directory) if solver_outputs else None
        for generator_files in generators:
            with generator_files[0].dataset.load_catalog(generator_files[0].generator.name).activate():
                _write_episode_pages(generator_files, writer, solver_outputs, answer_builder)
        flush_to_disk(writer.directory)
        _install_site(writer.directory, site_directory)
    failed = list(dict.fromkeys(check.name for check in validation_report.failures))
    return SiteSummary(
        site_directory / links.INDEX_PAGE, writer.page_count, failed, list(_describe_shortcuts(families))
    )


def _check_site_directory(root: Path, site_directory: Path, is_inside_root: bool) -> None:
    """Raise `UserError` if `root` is not a dataset or `site_directory` is unusable. Nothing is written."""
    if not (root / layout.MANIFEST_FILE).is_file():
        # This raises for a directory that is not a dataset, but not for a dataset that has lost its manifest.
        validate_dataset(root, ValidationConfig())
    if is_inside_root and not os.access(root, os.W_OK):
        raise UserError(f"{root} cannot be written; write the site to another directory with --out DIR")
    with wrap_disk_errors(site_directory):
        is_empty = not os.path.lexists(site_directory) or (
            site_directory.is_dir()
            and {*site_directory.iterdir()} <= {site_directory / LOCK_FILE, site_directory / WORK_DIRECTORY}
        )
    if not is_empty and not (site_directory / SITE_MARKER_FILE).is_file():
        raise UserError(f"{site_directory} was not written by `datagen inspect`; move it away, or give another --out")


def _install_site(staging_directory: Path, site_directory: Path) -> None:
    """Move the site from `staging_directory` to `site_directory`. Stale pages are deleted, and other files kept."""
    names = [path.relative_to(staging_directory) for path in staging_directory.rglob("*") if path.is_file()]
    old_pages = {
        path for path in (site_directory / links.INDEX_PAGE, *site_directory.glob("*/*.html")) if _is_site_page(path)
    }
    old_pages |= {
        path for path in site_directory.glob(f"{THUMBNAIL_DIRECTORY}/*") if THUMBNAIL_NAME.fullmatch(path.name)
    }
    for name in names:
        target = site_directory / name
        is_foreign_page = name.suffix == ".html" and os.path.lexists(target) and target not in old_pages
        if is_foreign_page or target.is_dir() or target.parent.is_file():
            path = target.parent if target.parent.is_file() else target
            raise UserError(f"{path} was not written by `datagen inspect`; move it away, or use another --out")
    for name in sorted(names, key=lambda name: (name != Path(SITE_MARKER_FILE), name == Path(links.INDEX_PAGE))):
        (site_directory / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.move(staging_directory / name, site_directory / name)
    for page in old_pages.difference(site_directory / name for name in names):
        page.unlink()
        if not any(page.parent.iterdir()):
            page.parent.rmdir()


def _is_site_page(path: Path) -> bool:
    """Return whether `path` links to the site's style sheet as a page in its position does."""
    if not path.is_file():
        return False
    style_sheet = SITE_MARKER_FILE if path.name == links.INDEX_PAGE else f"../{SITE_MARKER_FILE}"
    return f'href="{style_sheet}"'.encode() in path.read_bytes()


def _open_generators(root: Path) -> list[list[FamilyFiles]]:
    """Return the files of each generator's families, or [] for a missing or corrupt manifest, a validation failure."""
    if not (root / layout.MANIFEST_FILE).is_file():
        return []
    try:
        dataset = Dataset.open(root)
        for name in dataset.generators:
            dataset.load_catalog(name)
    except CorruptFileError:
        return []
    return [open_family_files(dataset, registry.get_generator(name)) for name in dataset.generators]


def _write_episode_pages(
    generator_files: list[FamilyFiles],
    writer: PageWriter,
    solver_outputs: SolverOutputsByRow,
    answer_builder: AnswerViewBuilder | None,
) -> None:
    family_files = generator_files[0]
    generator_name = family_files.generator.name
    names = list(family_files.episodes)
    adjacent_episodes = dict(zip(names, zip([None, *names], [*names[1:], None], strict=False), strict=True))
    groups = group_episodes(generator_files)
    with ProgressReporter(f"Writing {generator_name} pages", len(groups)) as progress:
        for completed_count, group in enumerate(groups, 1):
            episodes = [
                build_episode_view(family_files, rows, writer.validation_report, solver_outputs) for rows in group
            ]
            twins_page = _write_twins_page(episodes, writer) if len(episodes) == 2 else None
            for episode in episodes:
                page = links.get_episode_page_path(generator_name, episode.name)
                writer.write_page(
                    page,
                    "episode.html",
                    episode=episode,
                    answers_by_row=_write_answer_pages(episode, writer, answer_builder) if answer_builder else {},
                    twins_page=twins_page,
                    adjacent_episodes=adjacent_episodes[episode.name],
                )
                _write_rollout_pages(episode, family_files.dataset, writer)
            progress.set_completed(completed_count)


def _write_answer_pages(
    episode: EpisodeView, writer: PageWriter, builder: AnswerViewBuilder
) -> dict[str, list[AnswerView]]:
    """Write a page for each answer that is too long for its card. Return what the cards show, by `query_id`."""
    excerpts_by_row: dict[str, list[AnswerView]] = {}
    for card in episode.cards:
        for output in card.solver_outputs:
            if isinstance(output, ModelAnswer):
                answer = builder.build_view(card.row, output)
                excerpt = answer.create_excerpt()
                excerpts_by_row.setdefault(card.row.query_id, []).append(excerpt)
                if excerpt.is_excerpt:
                    writer.write_page(output.page_path, "answer.html", episode=episode, card=card, answer=answer)
    return excerpts_by_row


def _write_rollout_pages(episode: EpisodeView, dataset: Dataset, writer: PageWriter) -> None:
    for card in episode.cards:
        queries = {row.query_id: row.query for row in (card.row, *card.ablations)}
        for rollout in card.solver_outputs:
            if not isinstance(rollout, RolloutVideo):
                continue
            base_path = build_base_path(*np.reshape(rollout.record.base, (-1, 3)).T)
            floor_plan = None
            if episode.floor_plan:
                floor_plan = render_episode_floor_plan(dataset.get_reader_for_row(card.row), base_path)
            writer.write_page(
                rollout.page_path,
                "rollout.html",
                episode=episode,
                card=card,
                rollout=rollout,
                base_path=base_path,
                floor_plan=floor_plan,
                query=queries.get(rollout.record.query_id, ""),
            )


def _write_twins_page(twins: list[EpisodeView], writer: PageWriter) -> str:
    page = links.get_twins_page_path(twins[0].generator.name, twins[0].name)
    writer.write_page(page, "twins.html", twins=twins, comparisons=compare_twins(*twins))
    return page


def _describe_shortcuts(families: list[FamilyView]) -> Iterator[str]:
    for family in families:
        if family.audit:
            yield from (f"{family.name}: {finding.solver}" for finding in family.audit.shortcuts)
            yield from (f"{family.name}: {leak}" for leak in family.audit.leaks)
