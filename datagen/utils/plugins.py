"""Loads plugins: installed packages that name a module in the entry point group `datagen.plugins`.

A plugin imports `datagen.extension`, so no module of this project may call these functions while it is imported.
"""

import importlib
import inspect
import pkgutil
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cache
from importlib.metadata import entry_points
from types import ModuleType
from typing import NoReturn

from datagen.errors import UserError
from datagen.utils.discovery import Named, collect_instances

ENTRY_POINT_GROUP = "datagen.plugins"
_PROJECT_PACKAGES = ("datagen", "resume_gen", "routine_gen", "rearrange_gen")

type Scalar = bool | int | float | str | None


class MissingPluginError(UserError):
    """An operation needs the code of a plugin that is not installed."""


@dataclass(frozen=True)
class PluginClassRecord:
    """The data of a plugin's class, such as a task type, from which `create_stub` rebuilds it without the plugin."""

    name: str
    package: str
    bases: tuple[str, ...]  # the names of its base classes in this project, nearest first
    attributes: dict[str, Scalar | tuple[Scalar, ...]]
    code_members: tuple[str, ...]  # its methods, and the attributes that are not plain data

    @classmethod
    def from_class(cls, plugin_class: type) -> PluginClassRecord:
        plugin_bases = [base for base in plugin_class.__mro__ if not _is_project_class(base)]
        members = {
            key: inspect.getattr_static(plugin_class, key)
            for base in plugin_bases
            for key in vars(base)
            if not key.startswith("_")
        }
        attributes = {
            key: tuple(value) if isinstance(value, list) else value
            for key, value in sorted(members.items())
            if _is_plain_data(value)
        }
        return cls(
            name=members["name"],
            package=plugin_class.__module__.partition(".")[0],
            bases=tuple(base.__name__ for base in plugin_class.__mro__ if _is_project_class(base)),
            attributes=attributes,
            code_members=tuple(sorted(members.keys() - attributes.keys())),
        )

    def create_stub[T](self, base: type[T]) -> type[T]:
        """Return a subclass of `base` with the recorded attributes, whose own methods raise `MissingPluginError`."""

        def raise_missing_plugin(*_: object, **__: object) -> NoReturn:
            raise MissingPluginError(f"{self.name} is defined by the plugin {self.package}, which is not installed")

        classes_by_name = {subclass.__name__: subclass for subclass in _iter_project_subclasses(base)}
        nearest_base = next(classes_by_name[name] for name in self.bases if name in classes_by_name)
        members = self.attributes | dict.fromkeys(self.code_members, staticmethod(raise_missing_plugin))
        return type(self.name, (nearest_base,), members | {"__module__": self.package})


@cache
def load_plugin_modules() -> tuple[ModuleType, ...]:
    """Import and return the module of each plugin and, if that is a package, all of its public submodules."""
    modules: list[ModuleType] = []
    for entry_point in sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda entry_point: entry_point.name):
        try:
            modules += _import_recursively(entry_point.module)
        except Exception as error:
            raise UserError(
                f"the plugin {entry_point.name} ({entry_point.module}) cannot be imported: "
                f"{type(error).__name__}: {error}. Fix or uninstall it"
            ) from error
    return tuple(modules)


def get_plugin_versions() -> dict[str, str]:
    """Return the version of each distribution that provides a plugin, by name."""
    distributions = (entry_point.dist for entry_point in entry_points(group=ENTRY_POINT_GROUP))
    return dict(sorted((distribution.name, distribution.version) for distribution in distributions if distribution))


def find_plugin_instances[Entry: Named](entry_type: type[Entry], builtin_names: Collection[str]) -> dict[str, Entry]:
    """Return the plugins' instances of `entry_type` by name. Raises `UserError` if a name is already in use."""
    try:
        entries = collect_instances(entry_type, load_plugin_modules())
    except ValueError as error:
        raise UserError(f"the plugin module {error}; rename it, or uninstall one of the plugins") from None
    if duplicates := entries.keys() & builtin_names:
        raise UserError(f"a plugin defines the {entry_type.__name__} {min(duplicates)!r}, which is built in; rename it")
    return entries


def find_plugin_classes[T](base: type[T], builtin_names: Collection[str]) -> dict[str, type[T]]:
    """Return the plugins' subclasses of `base` by `name`. Raises `UserError` if a name is already in use."""
    classes: dict[str, type[T]] = {}
    for plugin_class in list_plugin_classes():
        if issubclass(plugin_class, base):
            name = vars(plugin_class)["name"]
            if name in classes or name in builtin_names:
                raise UserError(
                    f"{plugin_class.__module__}.{plugin_class.__name__} has name={name!r}, "
                    f"which another {base.__name__} already has; rename it"
                )
            classes[name] = plugin_class
    return classes


def list_plugin_classes() -> list[type]:
    """Return the classes in the plugins' modules that extend a class of this project and set `name`."""
    values = (value for module in load_plugin_modules() for value in vars(module).values())
    classes = dict.fromkeys(value for value in values if isinstance(value, type) and not _is_project_class(value))
    return [
        plugin_class
        for plugin_class in classes
        if isinstance(vars(plugin_class).get("name"), str) and any(map(_is_project_class, plugin_class.__mro__))
    ]


def _import_recursively(module_name: str) -> Iterator[ModuleType]:
    module = importlib.import_module(module_name)
    yield module
    for submodule in pkgutil.iter_modules(getattr(module, "__path__", [])):
        if not submodule.name.startswith("_"):  # Importing `__main__` would run a program.
            yield from _import_recursively(f"{module_name}.{submodule.name}")


def _is_project_class(candidate: type) -> bool:
    return candidate.__module__.partition(".")[0] in _PROJECT_PACKAGES


def _is_plain_data(value: object) -> bool:
    items = value if isinstance(value, list | tuple) else [value]
    return all(isinstance(item, bool | int | float | str | None) for item in items)


def _iter_project_subclasses(base: type) -> Iterator[type]:
    yield base
    subclasses: list[type] = base.__subclasses__()
    for subclass in filter(_is_project_class, subclasses):
        yield from _iter_project_subclasses(subclass)
