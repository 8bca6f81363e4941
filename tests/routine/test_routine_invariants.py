"""Each test violates one invariant in a simulated pair, and expects the gate to reject the pair."""

import math
from dataclasses import replace

import numpy as np
import pytest

from datagen.constants import CAMERAS
from datagen.errors import RejectionError
from routine_gen.language import format_rule_statement


def expect_rejection(reason, detail):
    return pytest.raises(RejectionError, match=f"^{reason}: .*{detail}")


def mutate_trajectory(episode, mutate_qpos):
    qpos = episode.trajectory.qpos.copy()
    mutate_qpos(qpos)
    return replace(episode, trajectory=replace(episode.trajectory, qpos=qpos))


def mutate_start_state(episode, kind, mutate_qpos):
    rollout = episode.oracle_rollouts[kind]
    qpos = rollout.start.state.qpos.copy()
    mutate_qpos(qpos)
    start = rollout.start._replace(state=rollout.start.state._replace(qpos=qpos))
    return replace(episode, oracle_rollouts=episode.oracle_rollouts | {kind: replace(rollout, start=start)})


def replace_first_command(episode, text):
    first, *rest = episode.trajectory.commands
    return replace(
        episode,
        trajectory=replace(episode.trajectory, commands=(first._replace(step=replace(first.step, text=text)), *rest)),
    )


def create_pose_setter(pair, obj, pose):
    def mutate_qpos(qpos):
        pair.scene.get_object_pose(qpos, obj)[:] = (*pose.pos, math.cos(pose.yaw / 2), 0, 0, math.sin(pose.yaw / 2))

    return mutate_qpos


def create_joint_setter(pair, receptacle, open_fraction):
    def mutate_qpos(qpos):
        qpos[..., pair.scene.qpos_addresses[receptacle]] = open_fraction * pair.scene.mechanisms[receptacle].travel

    return mutate_qpos


def test_gate_accepts_unmodified_pair(simulated_pair):
    assert [[row.kind for row in labels.rows] for labels in simulated_pair.apply_gate()] == [["direct", "stateful"]] * 2


def test_gate_rejects_evidence_left_outside_receptacle(simulated_pair):
    item = simulated_pair.group.scene.told_evidence[0]
    mutated = mutate_trajectory(
        simulated_pair.episodes[0], lambda qpos: create_pose_setter(simulated_pair, item.obj, item.pose)(qpos[-1])
    )
    with expect_rejection("rule_not_shown", f"{item.obj} ends outside"):
        simulated_pair.apply_gate(mutated)


def test_gate_rejects_rule_with_two_evidence_objects(simulated_pair):
    obj = simulated_pair.group.scene.told_evidence[0].obj
    mutated = mutate_trajectory(
        simulated_pair.episodes[1],
        create_pose_setter(simulated_pair, obj, simulated_pair.group.twins[1].storage_poses[obj]),
    )
    with expect_rejection("rule_not_shown", "shown only 2 times"):
        simulated_pair.apply_gate(second=mutated)


def test_gate_rejects_stray_class_member(simulated_pair):
    episode = simulated_pair.episodes[0]
    scene = simulated_pair.group.scene
    evidence_names = episode.plan.queries[0].state_override.park
    other = next(
        scene_object
        for scene_object in scene.house.objects
        if scene_object.on and scene_object.name not in evidence_names
    )
    objects = tuple(
        replace(item, category=scene.told_evidence[0].category) if item is other else item
        for item in scene.house.objects
    )
    with expect_rejection("rule_not_shown", f"{other.name} ends outside"):
        simulated_pair.apply_gate(
            replace(episode, plan=replace(episode.plan, house=replace(scene.house, objects=objects)))
        )


@pytest.mark.parametrize("role", ["holdouts", "decoys"])
def test_gate_rejects_holdout_in_house_for_single_frame(simulated_pair, role):
    item = getattr(simulated_pair.group.scene, role)[-1]
    mutated = mutate_trajectory(
        simulated_pair.episodes[0], lambda qpos: create_pose_setter(simulated_pair, item.obj, item.pose)(qpos[137])
    )
    with expect_rejection("holdout_in_context", f"{item.obj} does not stay parked"):
        simulated_pair.apply_gate(mutated)


def test_gate_rejects_visible_parked_holdout(simulated_pair):
    scene_object = simulated_pair.group.scene.house.objects_by_name[simulated_pair.group.scene.holdouts[0].obj]

    def drive_outside(qpos):
        qpos[-1, :3] = scene_object.pos[0] - 1.5, scene_object.pos[1], 0.0

    with expect_rejection("holdout_in_context", "a camera shows"):
        simulated_pair.apply_gate(mutate_trajectory(simulated_pair.episodes[0], drive_outside))


def test_gate_rejects_command_that_names_holdout(simulated_pair):
    noun = simulated_pair.group.scene.holdouts[0].category.replace("_", " ")
    with expect_rejection("holdout_in_context", "the context names"):
        simulated_pair.apply_gate(replace_first_command(simulated_pair.episodes[0], f"Put it beside the {noun}."))


def test_parked_objects_are_invisible_along_trajectory(simulated_pair):
    episode = simulated_pair.episodes[0]
    house = simulated_pair.group.scene.house
    parked = {scene_object.name: scene_object.pos for scene_object in house.objects if scene_object.room is None}
    x, y, _ = next(iter(parked.values()))
    for qpos in episode.trajectory.qpos[:: len(episode.trajectory.qpos) // 25].copy():
        qpos[2] = math.atan2(y - qpos[1], x - qpos[0])
        assert not any(episode.scene_query.get_bodies_in_view(qpos, camera) & parked.keys() for camera in CAMERAS)


def test_gate_rejects_receptacle_ajar_in_final_state(simulated_pair):
    set_ajar = create_joint_setter(simulated_pair, min(simulated_pair.group.scene.receptacles_by_kind.values()), 0.1)
    with expect_rejection("evidence_not_hidden", "is ajar in the final state"):
        simulated_pair.apply_gate(mutate_trajectory(simulated_pair.episodes[0], lambda qpos: set_ajar(qpos[-1])))


def test_gate_rejects_evidence_on_query_table(simulated_pair):
    scene = simulated_pair.group.scene
    move_to_table = create_pose_setter(simulated_pair, scene.told_evidence[0].obj, scene.holdouts[1].pose)
    with expect_rejection("evidence_not_hidden", "is not in .* in the direct state"):
        simulated_pair.apply_gate(
            *(mutate_start_state(episode, "direct", move_to_table) for episode in simulated_pair.episodes)
        )


def test_gate_rejects_evidence_in_query_image(simulated_pair):
    episode = simulated_pair.episodes[0]
    obj = simulated_pair.group.scene.told_evidence[0].obj

    class XRaySceneQuery(type(episode.scene_query)):
        def get_bodies_in_view(self, qpos, camera):
            return super().get_bodies_in_view(qpos, camera) | {obj}

    with expect_rejection("evidence_not_hidden", f"picture shows {obj}"):
        simulated_pair.apply_gate(replace(episode, scene_query=XRaySceneQuery(simulated_pair.scene)))


@pytest.mark.parametrize("kind", ["direct", "stateful"])
def test_gate_rejects_twins_with_different_query_images(simulated_pair, kind):
    def shift_object(qpos):
        simulated_pair.scene.get_object_pose(qpos, simulated_pair.group.scene.holdouts[0].obj)[0] += 0.002

    with expect_rejection("twins_not_alike", f"the {kind} pictures of exo_camera_1 differ"):
        simulated_pair.apply_gate(second=mutate_start_state(simulated_pair.episodes[1], kind, shift_object))


def test_gate_rejects_twins_with_same_rules(simulated_pair):
    first_twin, second_twin = simulated_pair.group.twins
    episode = simulated_pair.episodes[0]
    copy = replace(
        first_twin,
        episode_plan=replace(first_twin.episode_plan, name=second_twin.episode_plan.name),
        other_twin_name=second_twin.other_twin_name,
    )
    with expect_rejection("twins_not_alike", "are not opposite"):
        simulated_pair.apply_gate(
            second=replace(episode, plan=copy.episode_plan),
            group=replace(simulated_pair.group, twins=(first_twin, copy)),
        )


def test_gate_rejects_command_that_states_rule(simulated_pair):
    rule = simulated_pair.apply_gate()[0].subtasks.rules[0]
    for text in (rule.rule_stmt, f"Put the {rule.class_word} away.", "Always put these in the dresser."):
        with expect_rejection("rule_stated", "says"):
            simulated_pair.apply_gate(replace_first_command(simulated_pair.episodes[0], text))


@pytest.mark.parametrize("hint", [format_rule_statement("These go", "Dresser"), "Use the dresser."])
def test_gate_rejects_main_query_that_states_rule(simulated_pair, hint):
    direct, stateful = simulated_pair.group.query_specs
    with expect_rejection("rule_stated", "says"):
        simulated_pair.apply_gate(
            group=replace(simulated_pair.group, query_specs=(replace(direct, text=hint), stateful))
        )


def test_gate_rejects_evidence_at_reserved_pose(simulated_pair):
    scene = simulated_pair.group.scene
    storage_poses = simulated_pair.group.twins[0].storage_poses
    holdout = scene.holdouts[0]
    evidence = next(item for item in scene.told_evidence if item.object_class == holdout.object_class)
    mutated = mutate_start_state(
        simulated_pair.episodes[0],
        "stateful",
        create_pose_setter(simulated_pair, evidence.obj, storage_poses[holdout.obj]),
    )
    with expect_rejection("no_room_for_holdouts", f"no room left for {holdout.obj}"):
        simulated_pair.apply_gate(mutated)


@pytest.mark.parametrize("fault", ["outside", "shared"])
def test_gate_rejects_invalid_reserved_pose(simulated_pair, fault):
    first_twin, second_twin = simulated_pair.group.twins
    first, *others = simulated_pair.group.scene.holdouts
    pose = first_twin.storage_poses[next(item.obj for item in others if item.object_class == first.object_class)]
    if fault == "outside":
        pose = pose._replace(pos=tuple(np.add(pose.pos, (1.5, 0, 0))))
    group = replace(
        simulated_pair.group,
        twins=(replace(first_twin, storage_poses=first_twin.storage_poses | {first.obj: pose}), second_twin),
    )
    with expect_rejection("no_room_for_holdouts", "no room left"):
        simulated_pair.apply_gate(group=group)


def test_gate_rejects_holdout_out_of_view(simulated_pair):
    def rotate_base(qpos):
        qpos[2] += math.pi

    with expect_rejection("query_not_answerable", "no direct picture shows"):
        simulated_pair.apply_gate(
            *(mutate_start_state(episode, "direct", rotate_base) for episode in simulated_pair.episodes)
        )


def test_gate_rejects_extra_object_on_direct_query_table(simulated_pair):
    second = simulated_pair.group.scene.holdouts[1]
    add_second_holdout = create_pose_setter(simulated_pair, second.obj, second.pose)
    with expect_rejection("query_not_answerable", "the table of the direct query holds"):
        simulated_pair.apply_gate(
            *(mutate_start_state(episode, "direct", add_second_holdout) for episode in simulated_pair.episodes)
        )


def test_gate_rejects_holdout_too_small_in_query_camera(simulated_pair):
    episode = simulated_pair.episodes[0]
    obj = simulated_pair.group.scene.holdouts[0].obj

    class SmallAreaSceneQuery(type(episode.scene_query)):
        def compute_pixel_areas(self, qpos, camera, among=None):
            areas = super().compute_pixel_areas(qpos, camera, among)
            return areas | ({obj: 30.0} if obj in areas and camera == CAMERAS[0] else {})

    with expect_rejection("holdout_not_plain", obj):
        simulated_pair.apply_gate(replace(episode, scene_query=SmallAreaSceneQuery(simulated_pair.scene)))


def test_gate_rejects_start_states_that_are_not_bit_identical(simulated_pair):
    def shift_object(qpos):
        simulated_pair.scene.get_object_pose(qpos, simulated_pair.group.scene.told_evidence[0].obj)[0] += 1e-12

    with expect_rejection("start_states_differ", "the direct states differ"):
        simulated_pair.apply_gate(mutate_start_state(simulated_pair.episodes[0], "direct", shift_object))


def test_gate_rejects_final_yaw_offset_of_full_turn(simulated_pair):
    def add_full_turn(qpos):
        qpos[-1000:, 2] += math.tau

    with expect_rejection("ending_tells", "whole turns"):
        simulated_pair.apply_gate(mutate_trajectory(simulated_pair.episodes[0], add_full_turn))


def test_gate_rejects_chore_that_opens_rule_receptacle(simulated_pair):
    body = simulated_pair.group.twins[0].storage_poses[simulated_pair.group.scene.told_evidence[0].obj].support
    open_receptacle = create_joint_setter(simulated_pair, body, 1.0)
    with expect_rejection("ending_tells", f"{body} is opened during the chores"):
        simulated_pair.apply_gate(
            mutate_trajectory(simulated_pair.episodes[0], lambda qpos: open_receptacle(qpos[-200:-100]))
        )
