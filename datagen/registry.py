"""Looks up generators and families by name, and imports a generator only when it is requested.

An external package registers a generator with an entry point in the group `datagen.generators`.
"""

from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import TYPE_CHECKING, Any

from datagen.dataset import layout
from datagen.errors import UserError

if TYPE_CHECKING:
    from datagen.core.external_dataset import ExternalDataset
    from datagen.core.family import Family
    from datagen.core.generator import AnyGenerator
    from datagen.dataset.reader import Dataset

ENTRY_POINT_GROUP = "datagen.generators"
SHARED_CONFIG_PACKAGE = "datagen_conf"
_BUILTIN_GENERATORS = {
    "resume": "resume_gen.generator:ResumeGenerator",
    "routine": "routine_gen.generator:RoutineGenerator",
    "rearrange": "rearrange_gen.generator:RearrangeGenerator",
}


def list_generator_names() -> list[str]:
    """Return the names of the built-in generators, then those of installed external ones in alphabetical order."""
    external_names = sorted(entry_points(group=ENTRY_POINT_GROUP).names)
    return list(dict.fromkeys([*_BUILTIN_GENERATORS, *external_names]))


@cache
def get_generator(name: str) -> type[AnyGenerator]:
    """Return the generator that is called `name`, or that has a family called `name`."""
    if entry_point := _find_entry_point(name):
        generator: type[AnyGenerator] = entry_point.load()
        return generator
    generator_names = list_generator_names()
    for generator in map(get_generator, generator_names):
        if any(family.name == name for family in generator.families):
            return generator
    raise UserError(
        f"no installed generator makes {name!r}; use {', '.join(generator_names)}, or install the one that does"
    )


@cache
def get_family(name: str) -> Family[Any]:
    return get_generator(name).get_family(name)


def find_external_dataset(root: Path) -> ExternalDataset | None:
    """Return the dataset at `root` if it has no manifest and the family of its rows recognizes it, or else None."""
    if (root / layout.MANIFEST_FILE).exists():
        return None
    for path in sorted(root.glob(f"{layout.get_eval_path('*')}/{layout.QUERIES_FILE}")):
        try:
            family = get_family(path.parent.name)
        except UserError:  # No installed family has this name.
            continue
        if dataset := family.open_external_dataset(root):
            return dataset
    return None


def open_dataset(root: Path) -> Dataset:
    """Like `Dataset.open`, but `root` may also be an external dataset."""
    from datagen.dataset.reader import Dataset

    return find_external_dataset(root) or Dataset.open(root)


def get_config_package(name: str) -> str:
    """Return the package that contains `<name>.yaml`. For an external generator, that is its top-level package."""
    entry_point = None if name in _BUILTIN_GENERATORS else _find_entry_point(name)
    return entry_point.module.partition(".")[0] if entry_point else SHARED_CONFIG_PACKAGE


def _find_entry_point(name: str) -> EntryPoint | None:
    if name in _BUILTIN_GENERATORS:
        return EntryPoint(name, _BUILTIN_GENERATORS[name], ENTRY_POINT_GROUP)
    return next(iter(entry_points(group=ENTRY_POINT_GROUP, name=name)), None)
