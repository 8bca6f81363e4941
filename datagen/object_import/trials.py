"""Tries each model of a library with the robot, in a small kitchen, and renders it."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image
from pydantic import BaseModel

from datagen.constants import CAMERAS
from datagen.dataset import layout
from datagen.errors import RejectionError, UserError
from datagen.object_import.importer import CategorySource
from datagen.object_import.library_file import read_library_file
from datagen.object_import.naming import check_unique_names
from datagen.oracle.executor import simulate_plan
from datagen.planning.episode_plan import EpisodePlan, SubtaskPlan
from datagen.planning.skill_specs import Carry, StoreIn
from datagen.planning.trajectory import Trajectory
from datagen.render.raster import Rasteriser
from datagen.render.view import look_at
from datagen.sim.assets import write_missing_assets
from datagen.sim.scene import Scene
from datagen.utils.parallel import map_with_progress
from datagen.world.catalog import FURNITURE, get_installed_catalog
from datagen.world.design.specs import Finish
from datagen.world.geometry import XYZ
from datagen.world.house import BasePose, Furniture, House, Room, SceneObject
from datagen.world.library_record import MAX_OBJECT_SIZE_M, CategoryAssets
from datagen.world.placement.planner import PlacementPlanner

IMAGE_SIZE_PX = (320, 240)
_OBJECT_NAME = "object"
_START_POSE = BasePose(2.2, 2.2, 0.0)
_PACE = 1.0


class ModelReport(BaseModel, frozen=True):
    """The result for one model. The field names are keys of `datagen objects --json`."""

    category: str
    model: str
    usable: bool
    why_not: str | None = None
    name: str | None = None
    plural: str | None = None
    scale: float | None = None
    size: XYZ | None = None  # in meters, after scaling
    mass_kg: float | None = None
    warning: str | None = None


@dataclass(frozen=True)
class ModelTrial:
    report: ModelReport
    images: tuple[Image.Image, ...] = ()  # a close-up and then, if it is usable, the robot's view while carrying it


def run_model_trials(directory: Path, categories: list[str] | None, workers: int | None) -> list[ModelTrial]:
    """Return a trial of each model of `categories` (None: all) in the library `directory`, in file order."""
    entries = read_library_file(directory)
    if unknown_categories := [category for category in categories or () if category not in entries]:
        raise UserError(f"{directory} has no category {unknown_categories[0]}; it has {', '.join(entries):.500}")
    sources = [
        CategorySource(directory, category, entry.model_copy(update={"model": (model,)}), MAX_OBJECT_SIZE_M)
        for category, entry in entries.items()
        if not categories or category in categories
        for model in entry.model
    ]
    with TemporaryDirectory() as temporary_directory:
        root = Path(temporary_directory)
        return list(map_with_progress("Trying models", partial(_run_trial, root), sources, workers))


def _run_trial(root: Path, source: CategorySource) -> ModelTrial:
    (model_path,) = source.entry.model
    report = ModelReport(category=source.category, model=model_path, usable=False)
    try:
        assets = source.import_assets(source.compute_fingerprint())
        kind = assets.record.create_kind()
        check_unique_names(kind, get_installed_catalog())
    except UserError as error:
        reason = str(error).removeprefix(f"{source.category} ({model_path}): ").removeprefix(f"{source.category}: ")
        return ModelTrial(report.model_copy(update={"why_not": reason}))
    (model,) = assets.record.models
    write_missing_assets(root / layout.ASSETS_DIRECTORY)
    assets.write_files(root / layout.ASSETS_DIRECTORY)
    with get_installed_catalog().with_objects([kind]).activate():
        why_not, images = _simulate_handling(root, assets)
    values = {"name": kind.noun, "plural": kind.plural, "scale": model.scale, "size": kind.size}
    values |= {"mass_kg": kind.mass_kg, "usable": why_not is None, "why_not": why_not, "warning": model.get_warning()}
    return ModelTrial(report.model_copy(update=values), tuple(images))


def _simulate_handling(root: Path, assets: CategoryAssets) -> tuple[str | None, list[Image.Image]]:
    """Carry the object from a table to a countertop and on into a drawer. Return the failure, if any, and images."""
    category = assets.record.category
    planner = PlacementPlanner(_build_kitchen())
    rng = np.random.default_rng(0)
    planner.reserve_fixture_access("dresser")
    start_poses = planner.reserve_surface_poses("table", [category], rng)
    counter_poses = planner.reserve_surface_poses("counter", [category], rng)
    drawer_poses = planner.reserve_receptacle_poses("dresser", [category])
    if not (start_poses and counter_poses and drawer_poses):
        return f"the gripper has no room for it {'on a table' if drawer_poses else 'in a drawer'}", []
    scene_object = planner.add_object(category, start_poses[0], 0, _OBJECT_NAME, "for a trial")
    scene = Scene.write_and_load(planner.house, root / layout.get_episode_path("trials", assets.fingerprint))
    rasteriser = Rasteriser(scene.model, *IMAGE_SIZE_PX)
    images = [_render_close_up(rasteriser, scene, scene_object, assets.record.models[0].size)]
    skill_specs = Carry(_OBJECT_NAME, counter_poses[0]), StoreIn(_OBJECT_NAME, drawer_poses[0])
    steps = tuple(SubtaskPlan(f"u{index}", "T1", "", None, spec) for index, spec in enumerate(skill_specs))
    try:
        trajectory = simulate_plan(scene, EpisodePlan("trial", planner.house, _START_POSE, steps, ()), _PACE)
    except RejectionError as rejection:
        return f"the robot failed to carry it to a countertop and into a drawer ({rejection})", images
    return None, [*images, _render_carrying(rasteriser, trajectory)]


def _build_kitchen() -> House:
    finish = Finish((0.8, 0.8, 0.8))
    room = Room(1, "kitchen", "kitchen", ((0, 0), (4.4, 0), (4.4, 4.4), (0, 4.4)), finish, finish)
    table = Furniture("table", "DiningTable", 1, (0.5, 1.2, 0), 0.0, (0.8, 1.5, 0.75))
    counter = Furniture("counter", "CounterTop", 1, (0.36, 3.3, 0), 0.0, (0.62, 1.9, 0.92))
    dresser = Furniture("dresser", "Dresser", 1, (4.05, 2.2, 0), np.pi, FURNITURE["Dresser"].size)
    return House("kitchen", (room,), (), (table, counter, dresser), ())


def _render_close_up(rasteriser: Rasteriser, scene: Scene, obj: SceneObject, size: XYZ) -> Image.Image:
    target = np.add(obj.pos, (0, 0, size[2] / 2))
    azimuth = obj.yaw + 1.1
    eye = target + 1.7 * np.linalg.norm(size) * np.array([np.cos(azimuth), np.sin(azimuth), 0.55])
    qpos = scene.model.qpos0.copy()
    qpos[:3] = _START_POSE
    return Image.fromarray(rasteriser.picture(qpos, look_at(eye.tolist(), target.tolist(), 35)))


def _render_carrying(rasteriser: Rasteriser, trajectory: Trajectory) -> Image.Image:
    frame = trajectory.subtasks[0].segments[-1].start_frame
    return Image.fromarray(rasteriser.picture(trajectory.qpos[frame], CAMERAS[0]))
