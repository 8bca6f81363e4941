"""The catalog data that a dataset stores, so that reading it does not depend on the installed catalog.

Each body in `house.json` has a `spec`, which scoring uses. `assets/catalog/` holds the spec of every kind that was
installed at generation, because configs, rows and answers also refer to kinds.
"""

from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated, NoReturn

from pydantic import Field

from datagen.errors import UserError
from datagen.utils.plugins import PluginClassRecord
from datagen.world.catalog import BUILTIN_CATALOG, FURNITURE, OBJECTS, Catalog
from datagen.world.design.specs import FurnitureKind, FurnitureSpec, ObjectKind, ObjectSpec
from datagen.world.house import XYZ, House


@dataclass(frozen=True)
class CatalogRecord:
    objects: dict[str, ObjectSpec]
    furniture: dict[str, tuple[XYZ, FurnitureSpec]]  # the default size, and the spec at that size
    plugin_classes: Annotated[tuple[PluginClassRecord, ...], Field(exclude_if=lambda records: not records)] = ()

    @classmethod
    def from_catalog(cls, catalog: Catalog) -> CatalogRecord:
        return cls(
            {name: _copy_object_spec(kind) for name, kind in catalog.objects.items()},
            {name: (kind.size, _make_furniture_spec(kind, kind.size)) for name, kind in catalog.furniture.items()},
            catalog.plugin_classes,
        )

    def extend_catalog(self, catalog: Catalog) -> Catalog:
        """Return `catalog` with the recorded entries that it lacks. They can be named and scored, but not built."""
        objects = {name: _make_object_kind(name, spec) for name, spec in self.objects.items()}
        furniture = {name: _make_furniture_kind(name, *entry) for name, entry in self.furniture.items()}
        known_classes = {(record.bases, record.name) for record in catalog.plugin_classes}
        new_classes = (record for record in self.plugin_classes if (record.bases, record.name) not in known_classes)
        return replace(
            catalog,
            objects=dict(sorted({**objects, **catalog.objects}.items())),
            furniture=dict(sorted({**furniture, **catalog.furniture}.items())),
            plugin_classes=(*catalog.plugin_classes, *new_classes),
        )


def attach_catalog_specs(house: House) -> House:
    """Return `house` with the active catalog's spec on every body, for writing to a dataset."""
    return replace(
        house,
        furniture=tuple(
            replace(item, spec=_make_furniture_spec(FURNITURE[item.kind], item.size)) for item in house.furniture
        ),
        objects=tuple(
            replace(obj, spec=_copy_object_spec(OBJECTS[obj.category].get_style_spec(obj.style)))
            for obj in house.objects
        ),
    )


def make_object_spec(name: str) -> ObjectSpec:
    """Return the spec of the built-in category `name`."""
    return _copy_object_spec(BUILTIN_CATALOG.objects[name])


def _raise_missing_kind(name: str, *_: object) -> NoReturn:
    raise UserError(
        f"cannot build a scene with {name!r}, which is only in the dataset's catalog; "
        "install the plugin that defines it"
    )


def _make_furniture_spec(kind: FurnitureKind, size: XYZ) -> FurnitureSpec:
    return FurnitureSpec(kind.noun, tuple(sorted(kind.tags)), kind.build_layout(size))


def _copy_object_spec(spec: ObjectSpec) -> ObjectSpec:
    """Return `spec`, which may be an `ObjectKind`, with only the fields of `ObjectSpec`."""
    return ObjectSpec(spec.noun, spec.plural, spec.size, spec.grasp, spec.rolls)


def _make_object_kind(name: str, spec: ObjectSpec) -> ObjectKind:
    return ObjectKind(**vars(spec), name=name, lemma="", mass_kg=0, build_parts=partial(_raise_missing_kind, name))


def _make_furniture_kind(name: str, size: XYZ, spec: FurnitureSpec) -> FurnitureKind:
    build_parts = partial(_raise_missing_kind, name)
    return FurnitureKind(name, spec.noun, "", size, lambda _: spec.layout, build_parts, frozenset(spec.tags))
