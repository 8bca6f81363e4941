"""Checks of a stored twin pair, in addition to the invariants that generation also enforces."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from datagen.core.check import check, check_equal
from datagen.dataset import layout
from datagen.dataset.parsing import wrap_read_errors
from datagen.validation.checks.images import open_query_image
from routine_gen.checks.episode import RoutineEpisodeUnderCheck


@check("twins_paired", "twin")
def check_twin_pairing(episode: RoutineEpisodeUnderCheck, other: RoutineEpisodeUnderCheck) -> Iterator[str]:
    """Twins name each other, share a scene, objects and their order, and keep or drop each row together."""
    yield from check_equal("twin", episode.subtasks.twin, other.name)
    for row in episode.candidate_rows:
        yield from check_equal(f"the twin of {row.query_id}", row.twin, f"routine:{other.name}:{row.state_id}")
    yield from check_equal(
        "what it keeps", {row.state_id for row in episode.rows}, {row.state_id for row in other.rows}
    )
    evidence = [(item.obj, item.surface) for item in episode.subtasks.evidence]
    other_evidence = [(item.obj, item.surface) for item in other.subtasks.evidence]
    yield from check_equal("the order of its evidence", evidence, other_evidence)
    for rule in episode.subtasks.rules:
        twin_rules = [entry for entry in other.subtasks.rules if entry.object_class == rule.object_class]
        if [entry.common_sense for entry in twin_rules] != [not rule.common_sense]:
            yield f"the twin does not send {rule.object_class} to its other receptacle"
    if episode.house != other.house or _read_scene_xml(episode.reader.directory) != _read_scene_xml(
        other.reader.directory
    ):
        yield "house.json or scene.xml differs from the twin's"


def _read_scene_xml(directory: Path) -> str:
    with wrap_read_errors(directory / layout.SCENE_FILE) as path:
        return path.read_text(encoding="utf-8-sig")


@check("twins_start_alike", "twin")
def check_twin_query_states(episode: RoutineEpisodeUnderCheck, other: RoutineEpisodeUnderCheck) -> Iterator[str]:
    """Twins' query states differ only in the evidence, and their stored query images are identical."""
    for row in episode.candidate_rows:
        qpos = episode.load_state(row.state_id).qpos
        other_qpos = other.load_state(row.state_id).qpos
        evidence = {item.obj for item in episode.subtasks.evidence}
        objects = episode.get_symbolic_state(row.state_id).objects
        other_objects = other.get_symbolic_state(row.state_id).objects
        yield from (
            f"{name} lies elsewhere in the twin's {row.state_id} state"
            for name in objects
            if name not in evidence and objects[name] != other_objects[name]
        )
        joint_count = len(qpos) - 7 * len(objects)  # Robot and fixture joints precede the free bodies in `qpos`.
        if not np.array_equal(qpos[:joint_count], other_qpos[:joint_count]):
            yield f"the robot or a fixture is set otherwise in the twin's {row.state_id} state"
    for row in episode.rows:
        for camera, video_info in episode.video_info.items():
            if video_info == other.video_info.get(camera):
                with (
                    open_query_image(episode, row, camera) as image,
                    open_query_image(other, row, camera) as twin_image,
                ):
                    if image.tobytes() != twin_image.tobytes():
                        yield f"{layout.get_query_image_path(row.state_id, camera)} differs from the twin's"


@check("twins_share_budgets", "twin", since_revision=2)
def check_twin_budgets(episode: RoutineEpisodeUnderCheck, other: RoutineEpisodeUnderCheck) -> Iterator[str]:
    """A row has its twin's step budget, so that the timeout leaks nothing."""
    budgets = {row.state_id: row.budget_steps for row in other.rows}
    for row in episode.rows:
        yield from check_equal(
            f"the {row.state_id} budget", row.budget_steps, budgets.get(row.state_id, row.budget_steps)
        )
