"""Converts a category of an object library into a catalog entry and the asset files that a dataset stores."""

import hashlib
import json
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import trimesh
from pydantic import TypeAdapter

from datagen.errors import UserError
from datagen.object_import.collision_fitting import fit_collision_shapes
from datagen.object_import.library_file import LibraryEntry
from datagen.object_import.mjcf_reader import (
    VisualSurface,
    list_source_files,
    read_visual_surfaces,
    sample_surface_points,
)
from datagen.object_import.naming import resolve_nouns
from datagen.object_import.resting_pose import find_resting_rotation
from datagen.object_import.simplification import encode_obj, encode_png, simplify_surface
from datagen.world.design.parts import make_mesh_part
from datagen.world.design.specs import Finish, Part
from datagen.world.geometry import XYZ
from datagen.world.library_record import (
    RECORD_FILE,
    CategoryAssets,
    ImportedCategory,
    ImportedModel,
    get_category_directory,
)

_LENGTH_RANGE_M = (0.01, 1.5)
_MAX_FACE_COUNT = 1200  # per model
_MIN_FACE_COUNT = 48  # per geom
_FITTING_SAMPLE_COUNT = 4000
_MIN_GAP_FRACTION = 0.05
_MIN_MUJOCO_VERTEX_COUNT = 4
_DENSITY_KG_PER_M3 = 500
_DEFAULT_MASS_RANGE_KG = (0.05, 0.25)  # that of the built-in objects
_CREDIT_FILE_PATTERN = re.compile(r"(licen[cs]e|notice|copying|credits?|sources|attributions?)\b.*", re.IGNORECASE)


@dataclass(frozen=True)
class CategorySource:
    """The category `category` of the library in `directory`, to be reduced to at most `max_size`."""

    directory: Path
    category: str
    entry: LibraryEntry
    max_size: XYZ

    def compute_fingerprint(self) -> str:
        """Return a hash of everything that the import reads. Raises `UserError` for a missing or huge file."""
        digests = []
        for model in self.entry.model:
            with self._name_model_in_errors(model):
                digests += [_hash_bytes(path.read_bytes()) for path in list_source_files(self._get_model_path(model))]
        credit_digests = {name: _hash_bytes(content) for name, content in self._read_credit_files().items()}
        values = [self.category, self.entry.model_dump(exclude_defaults=True), self.max_size, digests, credit_digests]
        return _hash_bytes(json.dumps(values, sort_keys=True).encode())[:16]

    def import_assets(self, fingerprint: str) -> CategoryAssets:
        """Import all models. `fingerprint` is that of `compute_fingerprint`. Raises `UserError` for an unusable one."""
        with self._name_model_in_errors():
            noun, plural = resolve_nouns(self.category, self.entry)
        asset_directory = get_category_directory(self.category, fingerprint)
        files = self._read_credit_files()
        models = []
        for index, model in enumerate(self.entry.model):
            with self._name_model_in_errors(model):
                imported_model, model_files = self._import_model(model, asset_directory, f"model{index}")
            models.append(imported_model)
            files |= model_files
        record = ImportedCategory(
            category=self.category,
            noun=noun,
            plural=plural,
            mass_kg=self.entry.mass_kg or _estimate_mass_kg(models),
            looks_like=self.entry.looks_like,
            credit=self.entry.credit or "",
            models=tuple(models),
            file_digests={name: _hash_bytes(content) for name, content in files.items()},
        )
        files[RECORD_FILE] = TypeAdapter(ImportedCategory).dump_json(record, indent=1)
        return CategoryAssets(record, fingerprint, files)

    def _import_model(self, model: str, asset_directory: str, stem: str) -> tuple[ImportedModel, dict[str, bytes]]:
        surfaces = read_visual_surfaces(self._get_model_path(model))
        surfaces = [surface._replace(vertices=surface.vertices * self.entry.scale) for surface in surfaces]
        vertices = np.concatenate([surface.vertices for surface in surfaces])
        _check_extents(np.ptp(vertices, axis=0), self.entry.scale)

        up = np.eye(3)["xyz".index(self.entry.up[-1])] * (-1 if self.entry.up.startswith("-") else 1)
        rotation = find_resting_rotation(vertices, up)
        lo, hi = (vertices @ rotation.T).min(axis=0), (vertices @ rotation.T).max(axis=0)
        origin = np.append((lo + hi)[:2] / 2, lo[2])
        surfaces = [surface._replace(vertices=surface.vertices @ rotation.T - origin) for surface in surfaces]

        triangles = np.concatenate([surface.vertices[surface.faces] for surface in surfaces])
        hull_vertices = trimesh.convex.convex_hull(np.concatenate([surface.vertices for surface in surfaces])).vertices
        points = np.vstack([sample_surface_points(triangles, _FITTING_SAMPLE_COUNT)[0], hull_vertices])
        points[:, 2] -= points[:, 2].min()
        fit = fit_collision_shapes(points, self.max_size)
        surfaces = [surface._replace(vertices=surface.vertices * fit.scale) for surface in surfaces]
        visual_parts, files = _encode_surfaces(surfaces, asset_directory, stem)
        parts = *fit.solids, *visual_parts
        return ImportedModel(model, fit.scale, fit.size, fit.grasp, parts, _count_components(points)), files

    def _get_model_path(self, model: str) -> Path:
        path = self.directory / model
        return path / "model.xml" if path.is_dir() else path

    def _read_credit_files(self) -> dict[str, bytes]:
        """Return the license and credit files of the library's directory and of each model's, by stored name."""
        prefixes = {self.directory.resolve(): ""}
        for index, model in enumerate(self.entry.model):
            prefixes.setdefault(self._get_model_path(model).parent.resolve(), f"model{index}_")
        with self._name_model_in_errors():
            return {
                f"credit/{prefix}{path.name}": path.read_bytes()
                for directory, prefix in prefixes.items()
                for path in sorted(directory.iterdir())
                if _CREDIT_FILE_PATTERN.fullmatch(path.name) and path.is_file()
            }

    @contextmanager
    def _name_model_in_errors(self, model: str | None = None) -> Iterator[None]:
        try:
            yield
        except (UserError, OSError) as error:
            raise UserError(f"{self.category}{f' ({model})' if model else ''}: {error}") from None


def _hash_bytes(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _check_extents(extents: np.ndarray, scale: float) -> None:
    low, high = _LENGTH_RANGE_M
    length = float(extents.max())
    if not low <= length <= high:
        factor = scale * 10.0 ** round(math.log10(0.1 / length)) if 0 < length < math.inf else scale
        raise UserError(
            f"it is {length:.3g} m long, and an object must be {low} to {high} m long. MJCF lengths are in meters; "
            f"if the model has other units, convert them with a key such as `scale: {factor:g}`"
        )
    if extents.min() < 1e-3 * length:
        raise UserError("it is too thin to grasp: all of its vertices lie in one plane")


def _encode_surfaces(
    surfaces: list[VisualSurface], asset_directory: str, stem: str
) -> tuple[list[Part], dict[str, bytes]]:
    """Simplify `surfaces`, and return a part for each, and their files by name. Names start with `stem`."""
    total_face_count = sum(len(surface.faces) for surface in surfaces)
    parts = []
    files = {}
    texture_names: dict[bytes, str] = {}
    for index, surface in enumerate(surfaces):
        max_face_count = max(_MIN_FACE_COUNT, _MAX_FACE_COUNT * len(surface.faces) // total_face_count)
        simplified = simplify_surface(surface, max_face_count)
        if len(simplified.vertices) < _MIN_MUJOCO_VERTEX_COUNT:
            continue
        name = f"{stem}_part{index}"
        files[f"{name}.obj"] = encode_obj(simplified)
        png = encode_png(simplified.texture) if simplified.texture else b""
        if png and png not in texture_names:
            texture_names[png] = f"{asset_directory}/{name}"
            files[f"{name}.png"] = png
        finish = Finish(surface.rgb, texture_names.get(png), surface.gloss)
        parts.append(make_mesh_part(f"{asset_directory}/{name}", finish))
    return parts, files


def _count_components(points: np.ndarray) -> int:
    """Return the number of components with a clear gap between them along x, such as two toys in one scan."""
    xs = np.sort(points[:, 0])
    return 1 + int(np.count_nonzero(np.diff(xs) > _MIN_GAP_FRACTION * np.ptp(xs)))


def _estimate_mass_kg(models: list[ImportedModel]) -> float:
    volume = np.mean([math.prod(model.size) for model in models])
    return round(float(np.clip(_DENSITY_KG_PER_M3 * volume, *_DEFAULT_MASS_RANGE_KG)), 3)
