"""The result of importing one category of an object library, as a dataset stores it under `assets/library/`."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

from pydantic import Field, StringConstraints

from datagen.utils.files import open_atomic
from datagen.world.catalog import Catalog
from datagen.world.design.specs import Grasp, ObjectKind, ObjectSpec, Part
from datagen.world.geometry import XYZ

LIBRARY_ASSET_PREFIX = "library/"  # The name of an imported mesh or texture is its path under assets/, without suffix.
RECORD_FILE = "object.json"
MAX_OBJECT_SIZE_M = (0.16, 0.12, 0.11)  # fits in every receptacle

AssetFileName = Annotated[str, StringConstraints(pattern=r"^(credit/)?\w[^/]*$")]


@dataclass(frozen=True)
class ImportedModel:
    """One MJCF model, in its resting pose and at its final size."""

    source: str  # as written in objects.yaml
    scale: float  # the factor by which the import reduced it
    size: XYZ
    grasp: Grasp
    parts: tuple[Part, ...]
    component_count: int  # more than 1 if it has visibly separate components, which move as one body

    def get_warning(self) -> str | None:
        if self.component_count == 1:
            return None
        return f"it has {self.component_count} separate components that move as one object, so a viewer may miscount it"


@dataclass(frozen=True)
class ImportedCategory:
    category: str
    noun: str
    plural: str
    mass_kg: float
    looks_like: tuple[str, ...]
    credit: str
    models: Annotated[tuple[ImportedModel, ...], Field(min_length=1)]  # A style selects one.
    file_digests: dict[AssetFileName, str]  # the SHA-256 of every other file in the category's directory

    def create_kind(self) -> ObjectKind:
        """Return the catalog entry. Its size and grasp, which planning uses, leave room for each of `models`."""
        length, width, height = (max(extents) for extents in zip(*(model.size for model in self.models), strict=True))
        lowest_grasp = min((model.grasp for model in self.models), key=lambda grasp: grasp.pos[2])
        return ObjectKind(
            noun=self.noun,
            plural=self.plural,
            size=(length, width, height),
            grasp=Grasp(lowest_grasp.pos, max(model.grasp.width for model in self.models)),
            rolls=False,
            name=self.category,
            lemma=self.category.lower().replace("_", ""),
            mass_kg=self.mass_kg,
            build_parts=lambda style: self.models[style % len(self.models)].parts,
            style_specs=tuple(
                ObjectSpec(self.noun, self.plural, model.size, model.grasp, rolls=False) for model in self.models
            ),
            looks_like=self.looks_like,
            synonyms=(*_list_suffixes(self.noun), *_list_suffixes(self.plural)),
        )


@dataclass(frozen=True)
class CategoryAssets:
    """An imported category and the contents of its directory."""

    record: ImportedCategory
    fingerprint: str
    files: dict[str, bytes]

    def write_files(self, assets_directory: Path) -> None:
        """Write the files that are missing from `assets_directory` or differ there. The record is written last."""
        directory = assets_directory / get_category_directory(self.record.category, self.fingerprint)
        for name in sorted(self.files, key=lambda name: name == RECORD_FILE):
            path = directory / name
            if not path.is_file() or path.read_bytes() != self.files[name]:
                with open_atomic(path) as file:
                    file.write(self.files[name])


def add_imported_categories(catalog: Catalog, records: Iterable[ImportedCategory]) -> Catalog:
    """Return `catalog` with the kinds of `records`. Each also looks like the kinds whose nouns nest with its own."""
    kinds = [record.create_kind() for record in records]
    all_kinds = catalog.with_objects(kinds).objects.values()
    return catalog.with_objects(
        replace(kind, looks_like=(*kind.looks_like, *(other.name for other in all_kinds if _nouns_nest(kind, other))))
        for kind in kinds
    )


def get_category_directory(category: str, fingerprint: str) -> str:
    """Return the directory, relative to assets/, of the version of `category` that has `fingerprint`."""
    return f"{LIBRARY_ASSET_PREFIX}{category}-{fingerprint}"


def _nouns_nest(first: ObjectKind, second: ObjectKind) -> bool:
    """Return whether one kind's noun also describes the other, as "mug" does a "coffee mug"."""
    shorter, longer = sorted((kind.noun.lower().split() for kind in (first, second)), key=len)
    return shorter[-1] == longer[-1] and set(shorter) < set(longer)


def _list_suffixes(noun: str) -> list[str]:
    """Return the shorter phrases that `noun` ends with: "police car" and "car" for "toy police car"."""
    words = noun.split()
    return [" ".join(words[start:]) for start in range(1, len(words)) if words[start] != "of"]
