"""Reads the catalog that a dataset stores under `assets/`."""

from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from datagen.dataset import layout
from datagen.dataset.manifest import EpisodeSettings
from datagen.dataset.parsing import read_json, wrap_read_errors
from datagen.world.catalog import BUILTIN_CATALOG, Catalog, get_installed_catalog
from datagen.world.catalog_record import CatalogRecord
from datagen.world.library_record import RECORD_FILE, ImportedCategory, add_imported_categories, get_category_directory

type FileContents = tuple[tuple[Path, bytes], ...]


def load_catalog(root: Path, run_settings: Iterable[EpisodeSettings]) -> Catalog:
    """Return the catalog of the runs in `root` that have `run_settings`. May raise `CorruptFileError`.

    It has the built-in kinds, the others that were installed at generation, and the runs' library categories. A root
    that has only plans records no installed kinds, so those of this installation are used.
    """
    libraries = [settings.object_library for settings in run_settings if settings.object_library]
    fingerprints = {category: digest for library in libraries for category, digest in library.categories.items()}
    category_paths = [
        root / layout.ASSETS_DIRECTORY / get_category_directory(category, fingerprint) / RECORD_FILE
        for category, fingerprint in fingerprints.items()
    ]
    record_paths = sorted(root.glob(f"{layout.CATALOG_DIRECTORY}/*.json"))
    return _build_catalog(_read_files(record_paths), _read_files(category_paths))


def _read_files(paths: list[Path]) -> FileContents:
    contents = []
    for path in paths:
        with wrap_read_errors(path):
            contents.append((path, path.read_bytes()))
    return tuple(contents)


@lru_cache(maxsize=32)
def _build_catalog(record_files: FileContents, category_files: FileContents) -> Catalog:
    """Parse the files. Their contents are part of the cache key, so that a rewritten file is parsed again."""
    catalog = BUILTIN_CATALOG if record_files else get_installed_catalog()
    for path, _ in record_files:
        catalog = read_json(path, CatalogRecord).extend_catalog(catalog)
    return add_imported_categories(catalog, (read_json(path, ImportedCategory) for path, _ in category_files))
