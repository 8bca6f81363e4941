"""The catalog: the kinds of furniture and objects, with their meshes and textures.

Every run and every dataset has its own `Catalog`, because plugins and object libraries add kinds. Code that works on
one calls `Catalog.activate`, and `OBJECTS` and `FURNITURE` are read-only views of the active catalog. Outside of such a
block, the installed catalog is active. Never read a view at import time, and cache what depends on one only with
`cache_per_catalog`.

Furniture tags:

surface     tasks may name it as a source or a destination
table       can be cleared
seat        is for sitting or lying on
appliance   has a button
fixture     has a mechanism that is pinched, unless its size is too small for one
receptacle  has a closed compartment, unless its size is too small for one
tabletop    stands on a surface
wall        hangs on a wall
left_open   starts with its lid open; its size is measured with the lid closed
tucked      is pushed under a table
lamp        may be its room's light source at night
decor       is only visual
hollow      sentences describe objects as "in" it, not "on" it
nameless    is never named or counted, because no noun fits it or it is part of adjacent furniture
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache, wraps
from typing import Any

from datagen.utils.discovery import discover_instances, discover_subclasses
from datagen.utils.plugins import PluginClassRecord, find_plugin_classes, find_plugin_instances, list_plugin_classes
from datagen.world.design.mesh_modeling import Mesh
from datagen.world.design.parts import MeshAsset
from datagen.world.design.specs import FurnitureKind, Layout, ObjectKind, ObjectSpec
from datagen.world.house import XYZ, Furniture, SceneObject
from datagen.world.textures import BUILTIN_TEXTURES
from datagen.world.textures.canvas import Texture

_MAX_CACHED_RESULTS = 4096  # per function and catalog


@dataclass(frozen=True, eq=False)
class Catalog:
    objects: Mapping[str, ObjectKind]
    furniture: Mapping[str, FurnitureKind]
    meshes: Mapping[str, Callable[[], Mesh]]
    textures: Mapping[str, Texture]
    plugin_classes: tuple[PluginClassRecord, ...] = ()  # task and errand types
    cached_functions: dict[Hashable, Callable[..., Any]] = field(default_factory=dict, init=False, repr=False)

    def activate(self) -> AbstractContextManager[object]:
        """Return a context manager in which this catalog is active. It affects only the calling thread."""
        return _active_catalog.set(self)

    def with_objects(self, kinds: Iterable[ObjectKind]) -> Catalog:
        """Return this catalog with `kinds` added. Each replaces any existing kind of the same name."""
        added_kinds = {kind.name: kind for kind in kinds}
        return replace(self, objects={**self.objects, **added_kinds}) if added_kinds else self


class CatalogView[Entry](Mapping[str, Entry]):
    """A read-only mapping that delegates to the result of `get_entries`, which depends on the active catalog."""

    def __init__(self, get_entries: Callable[[], Mapping[str, Entry]]) -> None:
        self._get_entries = get_entries

    def __getitem__(self, name: str) -> Entry:
        return self._get_entries()[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._get_entries())

    def __len__(self) -> int:
        return len(self._get_entries())


def _cache_meshes(assets: Mapping[str, MeshAsset]) -> dict[str, Callable[[], Mesh]]:
    return {name: cache(asset.build_mesh) for name, asset in assets.items()}


BUILTIN_CATALOG = Catalog(
    objects=discover_instances(ObjectKind, "datagen.world.objects"),
    furniture=discover_instances(FurnitureKind, "datagen.world.furniture"),
    meshes=_cache_meshes(discover_instances(MeshAsset, "datagen.world.furniture", "datagen.world.objects")),
    textures=BUILTIN_TEXTURES,
)
_active_catalog: ContextVar[Catalog | None] = ContextVar("active_catalog", default=None)

OBJECTS = CatalogView(lambda: get_active_catalog().objects)
FURNITURE = CatalogView(lambda: get_active_catalog().furniture)
MESHES = CatalogView(lambda: get_active_catalog().meshes)
TEXTURES = CatalogView(lambda: get_active_catalog().textures)


def get_active_catalog() -> Catalog:
    return _active_catalog.get() or get_installed_catalog()


@cache
def get_installed_catalog() -> Catalog:
    """Return the catalog of the built-in kinds and those of all installed plugins."""
    builtin = BUILTIN_CATALOG
    return Catalog(
        objects={**builtin.objects, **find_plugin_instances(ObjectKind, builtin.objects)},
        furniture={**builtin.furniture, **find_plugin_instances(FurnitureKind, builtin.furniture)},
        meshes={**builtin.meshes, **_cache_meshes(find_plugin_instances(MeshAsset, builtin.meshes))},
        textures={**builtin.textures, **find_plugin_instances(Texture, builtin.textures)},
        plugin_classes=tuple(map(PluginClassRecord.from_class, list_plugin_classes())),
    )


def cache_per_catalog[**Parameters, Result](function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Like `functools.lru_cache`, but with a separate cache for each active catalog."""

    @wraps(function)
    def call_cached(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Result:
        cached_functions = get_active_catalog().cached_functions
        if function not in cached_functions:
            cached_functions[function] = lru_cache(_MAX_CACHED_RESULTS)(function)
        result: Result = cached_functions[function](*args, **kwargs)
        return result

    return call_cached


def create_class_registry[T](base: type[T], package: str) -> Mapping[str, type[T]]:
    """Return a view, by name, of the subclasses of `base` in `package` and in the plugins of the active catalog.

    The class of a plugin that is not installed is a stub; see `PluginClassRecord.create_stub`.
    """
    builtin_classes = discover_subclasses(base, package)

    @cache_per_catalog
    def get_classes() -> dict[str, type[T]]:
        records = [record for record in get_active_catalog().plugin_classes if base.__name__ in record.bases]
        installed_classes = find_plugin_classes(base, builtin_classes) if records else {}
        return builtin_classes | {
            record.name: installed_classes.get(record.name) or record.create_stub(base) for record in records
        }

    return CatalogView(get_classes)


def get_object_spec(obj: SceneObject) -> ObjectSpec:
    """Return the spec stored with `obj` in its dataset, or the active catalog's if it has none."""
    return obj.spec or OBJECTS[obj.category].get_style_spec(obj.style)


def get_noun(body: Furniture | SceneObject) -> str:
    """Return the noun stored with `body` in its dataset, or the active catalog's if it has none."""
    return (body.spec or FURNITURE[body.kind]).noun if isinstance(body, Furniture) else get_object_spec(body).noun


def get_kinds_with_tag(tag: str) -> list[str]:
    """Return the names of the furniture kinds that have `tag`, in alphabetical order."""
    return [name for name, kind in FURNITURE.items() if tag in kind.tags]


def has_tag(furniture: Furniture, tag: str) -> bool:
    return tag in (furniture.spec or FURNITURE[furniture.kind]).tags


def get_layout(furniture: Furniture) -> Layout:
    """Return the layout stored with `furniture` in its dataset, or the active catalog's if it has none."""
    return furniture.spec.layout if furniture.spec else _build_layout(furniture.kind, furniture.size)


@cache_per_catalog
def _build_layout(kind: str, size: XYZ) -> Layout:
    return FURNITURE[kind].build_layout(size)
