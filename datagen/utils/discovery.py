"""Discovers the definitions in modules, so that no registry has to list them."""

import importlib
import pkgutil
from collections.abc import Iterable
from itertools import chain
from types import ModuleType
from typing import Protocol


class Named(Protocol):
    @property
    def name(self) -> str: ...


def import_submodules(package: str) -> list[ModuleType]:
    """Import and return every module of `package`."""
    module_infos = pkgutil.iter_modules(importlib.import_module(package).__path__, f"{package}.")
    return [importlib.import_module(module.name) for module in module_infos]


def discover_instances[Entry: Named](entry_type: type[Entry], *packages: str) -> dict[str, Entry]:
    """Return the result of `collect_instances` for all modules of `packages`."""
    return collect_instances(entry_type, chain.from_iterable(map(import_submodules, packages)))


def collect_instances[Entry: Named](entry_type: type[Entry], modules: Iterable[ModuleType]) -> dict[str, Entry]:
    """Return the module-level instances of `entry_type` in `modules`, alone or in tuples, sorted by name."""
    entries: dict[str, Entry] = {}
    for module in modules:
        groups = (value if isinstance(value, tuple) else (value,) for value in vars(module).values())
        for entry in chain.from_iterable(groups):
            if isinstance(entry, entry_type) and entries.setdefault(entry.name, entry) is not entry:
                raise ValueError(f"{module.__name__} defines a second {entry_type.__name__} named {entry.name!r}")
    return dict(sorted(entries.items()))


def discover_subclasses[T](base: type[T], package: str) -> dict[str, type[T]]:
    """Return, by name, the subclasses of `base` in `package` whose `name` equals their module's name."""
    subclasses = {}
    for module in import_submodules(package):
        name = module.__name__.rpartition(".")[2]
        for value in vars(module).values():
            if isinstance(value, type) and issubclass(value, base) and vars(value).get("name") == name:
                subclasses[name] = value
    return subclasses
