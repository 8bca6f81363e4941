"""Checks of an episode's rows, their start states and their oracle rollouts."""

from collections import Counter
from collections.abc import Iterator
from typing import get_args

import numpy as np

from datagen.core.check import ValidationLevel, check, check_equal, check_fields_equal
from datagen.dataset import layout
from datagen.validation.checks.rows import check_standby_pose, get_ablation_queries
from routine_gen import language, success
from routine_gen.checks.episode import RoutineEpisodeUnderCheck
from routine_gen.evidence import group_by_class
from routine_gen.schema import QueryKind, RoutineRow, Rule

_POSE_TOLERANCE = 1e-6


@check("rows_asked", "episode")
def check_row_kinds(episode: RoutineEpisodeUnderCheck) -> Iterator[str]:
    """Each cut, and the last frame, has one `direct` row and one `stateful`, kept or dropped."""
    expected_rows = [
        (episode.state_frames[cut_id or layout.FINAL_STATE_ID], kind)
        for cut_id in episode.cut_ids
        for kind in get_args(QueryKind)
    ]
    rows = [(episode.state_frames[row.state_id], row.kind) for row in episode.candidate_rows]
    yield from check_equal("the rows' frames and kinds", sorted(rows), sorted(expected_rows))


@check("row_lesson", "row")
def check_row_rules(row: RoutineRow, episode: RoutineEpisodeUnderCheck) -> Iterator[str]:
    """A row has the rules and evidence as of its cut, and its options are both receptacles of each class, sorted."""
    subtasks = episode.subtasks
    pool = episode.config.pool
    rules = [Rule(**dict(rule)) for rule in subtasks.rules]
    evidence = subtasks.evidence
    if episode.get_cut_state_id(row) != layout.FINAL_STATE_ID:
        evidence = [item for item in evidence if item.end_frame < row.context_frames[1]]
        receptacles = {name: items[-1].receptacle for name, items in group_by_class(evidence).items()}
        for index, rule in enumerate(rules):
            kind = receptacles.get(rule.object_class, rule.receptacle)
            statement = language.format_rule_statement(pool[rule.object_class].subject, kind)
            rules[index] = rule.model_copy(update={"receptacle": kind, "rule_stmt": statement})
    expected = {
        "rule": rules,
        "evidence": evidence,
        "receptacle_options": sorted({kind for rule in subtasks.rules for kind in pool[rule.object_class].receptacles}),
        "any_instance_ok": True,
    }
    yield from check_fields_equal(row, expected)


@check("holdouts", "row")
def check_holdouts(row: RoutineRow, episode: RoutineEpisodeUnderCheck) -> Iterator[str]:
    """`direct` has one holdout; `stateful` has two per rule, plus the decoy if enabled. Their poses match the state."""
    rules = episode.subtasks.rules
    state = episode.get_symbolic_state(row.state_id)
    classes = {category: rule.object_class for rule in rules for category in rule.holdout_categories}
    holdouts = [item for item in row.holdout if item.receptacle is not None]
    has_decoy = row.kind == "stateful" and episode.config.decoy
    if row.kind == "direct":
        yield from check_equal("the number of holdouts", len(holdouts), 1)
    else:
        expected_counts = {rule.object_class: 2 for rule in rules}
        yield from check_equal(
            "the holdouts by class", dict(Counter(item.object_class for item in holdouts)), expected_counts
        )
    yield from check_equal("the number of decoys", len(row.holdout) - len(holdouts), int(has_decoy))
    yield from check_fields_equal(row, {"axes.n_holdout": len(holdouts), "axes.decoy": has_decoy})
    yield from check_equal(
        "unit_order, sorted,", sorted(row.oracle.unit_order), sorted({item.obj for item in holdouts})
    )
    yield from check_equal("the length of completed", len(row.oracle.completed), len(holdouts))
    for item in row.holdout:
        object_state = state.objects[item.obj]
        category = episode.house.objects_by_name[item.obj].category
        expected = {"category": category, "object_class": classes.get(category), "surface": object_state.support}
        yield from check_fields_equal(item, expected, f"{item.obj}: ")
        if object_state.relation != "on" or not np.allclose(
            item.pos + item.quat, object_state.pos + object_state.quat, 0, _POSE_TOLERANCE
        ):
            yield f"{item.obj} does not lie at its pos and quat in {row.start_state}"


@check("query_state", "row")
def check_query_state(row: RoutineRow, episode: RoutineEpisodeUnderCheck) -> Iterator[str]:
    """In a row's state the robot is at its standby pose, and only holdouts and evidence differ from its cut's state."""
    state = episode.get_symbolic_state(row.state_id)
    cut_state = episode.get_symbolic_state(episode.get_cut_state_id(row))
    overridden = {item.obj for item in row.holdout} | {item.obj for item in episode.subtasks.evidence}
    for name, object_state in state.objects.items():
        if name not in overridden and object_state[:2] != cut_state.objects[name][:2]:
            yield f"{name} is not where the episode left it"
    yield from check_standby_pose(state.base, episode)
    if episode.load_state(row.state_id).qvel.any():
        yield "something is moving"


@check("query_words", "row")
def check_query_text(row: RoutineRow, episode: RoutineEpisodeUnderCheck) -> Iterator[str]:
    """The query matches a template and, if `stateful`, names its table. A kept row's one ablation adds the rules."""
    templates: tuple[str, ...]
    templates = language.DIRECT_QUERY_TEMPLATES if row.kind == "direct" else language.STATEFUL_QUERY_TEMPLATES
    if episode.config.wording != "varied":
        templates = templates[:1]
    if not language.matches_any_template(row.query, templates):
        yield f"{row.query!r} is no {row.kind} query of wording={episode.config.wording}"
    if row.kind == "stateful" and not all(
        episode.resolver.refers_to_bodies(row.query, item.surface) for item in row.holdout
    ):
        yield f"{row.query!r} does not name the holdouts' table, and that alone"
    rule_stated_query = " ".join([row.query, *(rule.rule_stmt for rule in row.rule)])
    yield from check_equal(
        "its siblings' queries",
        get_ablation_queries(row, episode),
        {"rule_stated": rule_stated_query} if episode.is_kept(row) else {},
    )


@check("proof_end", "row")
def check_oracle_final_state(row: RoutineRow, episode: RoutineEpisodeUnderCheck) -> Iterator[str]:
    """In the oracle's `final_qpos`, each holdout is inside a closed receptacle of the correct kind."""
    if episode.is_kept(row):
        final_state = episode.scene_query.get_symbolic_state(episode.load_oracle_actions(row.state_id).final_qpos)
        for item in row.holdout:
            if item.receptacle and not success.is_put_away(episode.house, final_state, item.obj, item.receptacle):
                yield f"the proof does not end with {item.obj} shut in a {item.receptacle}"


@check("proof_solves", "row", ValidationLevel.REPLAYED)
def check_oracle_replay(row: RoutineRow, episode: RoutineEpisodeUnderCheck) -> Iterator[str]:
    """The re-simulated oracle rollout puts each holdout away and leaves the decoy undisturbed."""
    if episode.is_kept(row):
        summary = episode.scene_query.summarize_rollout(episode.replay_oracle_actions(row.state_id))
        yield from check_equal(
            "completed", row.oracle.completed, success.evaluate_completion(episode.house, summary, row.holdout)
        )
        if not success.are_decoys_undisturbed(summary, row.holdout):
            yield "the proof disturbs the decoy"
