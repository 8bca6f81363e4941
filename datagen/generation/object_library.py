"""Selects and imports the categories of `object_library` that a run uses."""

import difflib
import hashlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from datagen.dataset import layout
from datagen.dataset.parsing import CorruptFileError, read_json, wrap_read_errors
from datagen.dataset.reader import Dataset
from datagen.errors import UserError
from datagen.object_import.importer import CategorySource
from datagen.object_import.library_file import read_library_file
from datagen.object_import.naming import check_unique_names
from datagen.world.catalog import get_installed_catalog
from datagen.world.geometry import XYZ
from datagen.world.library_record import RECORD_FILE, CategoryAssets, ImportedCategory, get_category_directory


def load_library_assets(
    directory: Path, root: Path, generator_name: str, generator_values: dict[str, Any], max_size: XYZ
) -> tuple[CategoryAssets, ...]:
    """Return the categories of the library in `directory` that `generator_values` name, reduced to `max_size`.

    A category that the dataset at `root` already stores is read from there, so that all of its episodes have the same
    object. If `directory` no longer exists, the runs of `generator_name` in `root` supply all categories.
    """
    if not directory.exists() and (fingerprints := _get_recorded_fingerprints(root, generator_name, directory)):
        return tuple(_read_stored_assets(root, *entry) for entry in fingerprints.items())
    entries = read_library_file(directory)
    named_values = set(_iter_strings(generator_values))
    catalog = get_installed_catalog()
    for value in sorted(named_values - {*entries, *catalog.objects, *catalog.furniture}):
        if (
            value[:1].isupper()
            and value.isidentifier()
            and (matches := difflib.get_close_matches(value, entries, 1, 0.8))
        ):
            raise UserError(f"{value} is not a category; object_library={directory} has {matches[0]}")
    sources = [CategorySource(directory, name, entries[name], max_size) for name in sorted(named_values & {*entries})]
    if not sources:
        raise UserError(
            f"object_library={directory} is unused; list some of its categories in `objects`, or in a routine pool: "
            f"{', '.join(entries):.500}"
        )
    with _name_library_in_errors(directory):
        for source in sources:
            if unknown := [name for name in source.entry.looks_like if name not in {*entries, *catalog.objects}]:
                raise UserError(f"{source.category}: looks_like has {unknown[0]}, which is not a category")
        # Hashing finds missing and huge files, so it precedes all imports, which take longer.
        fingerprints = {source.category: source.compute_fingerprint() for source in sources}
        all_assets = tuple(_load_assets(source, fingerprints[source.category], root) for source in sources)
        kinds = [assets.record.create_kind() for assets in all_assets]
        for kind in kinds:
            check_unique_names(kind, catalog.with_objects(kinds))
    return all_assets


def _iter_strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _iter_strings(item)


@contextmanager
def _name_library_in_errors(directory: Path) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        raise UserError(f"object_library={directory}: {error}") from None


def _load_assets(source: CategorySource, fingerprint: str, root: Path) -> CategoryAssets:
    with suppress(CorruptFileError):
        return _read_stored_assets(root, source.category, fingerprint)
    return source.import_assets(fingerprint)


def _get_recorded_fingerprints(root: Path, generator_name: str, directory: Path) -> dict[str, str]:
    """Return the fingerprints of the categories that the generator's runs in `root` took from `directory`."""
    if (root / layout.MANIFEST_FILE).is_file():
        for run in Dataset.open(root).manifest.get_runs(generator_name):
            library = run.config.object_library
            if library and (root / library.path).resolve() == directory:
                return library.categories
    return {}


def _read_stored_assets(root: Path, category: str, fingerprint: str) -> CategoryAssets:
    """Return the copy of `category` in `root`. Raises `CorruptFileError` if a file is missing or was changed."""
    directory = root / layout.ASSETS_DIRECTORY / get_category_directory(category, fingerprint)
    record = read_json(directory / RECORD_FILE, ImportedCategory)
    files = {RECORD_FILE: (directory / RECORD_FILE).read_bytes()}
    for name, digest in record.file_digests.items():
        with wrap_read_errors(directory / name) as path:
            files[name] = path.read_bytes()
        if hashlib.sha256(files[name]).hexdigest() != digest:
            raise CorruptFileError(path, f"its SHA-256 differs from the one in {RECORD_FILE}")
    return CategoryAssets(record, fingerprint, files)
