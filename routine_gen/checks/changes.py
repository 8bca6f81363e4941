"""Checks of rules that change, and of continuous contexts."""

from collections import Counter
from collections.abc import Iterator

from datagen.core.check import check, check_equal
from routine_gen.checks.episode import RoutineEpisodeUnderCheck
from routine_gen.checks.invariants import invariant
from routine_gen.checks.observation import TwinUnderCheck
from routine_gen.config import MIN_CONTINUOUS_ROOMS, MIN_EVIDENCE
from routine_gen.evidence import count_changes, group_by_class
from routine_gen.schema import DISTRACTOR_KIND, PUT_AWAY_KIND, TAKE_OUT_KIND


@check("schedule", "episode", since_revision=2)
def check_schedule(episode: RoutineEpisodeUnderCheck) -> Iterator[str]:
    """Told rules change `rule_changes` times, and a continuous context has several cuts and rooms."""
    config = episode.config
    subtasks = episode.subtasks
    for name, evidence in group_by_class(subtasks.evidence).items():
        change_count = count_changes(evidence)
        if evidence[0].surface and config.rule_changes == "auto":
            if not change_count:
                yield f"the rule for {name} never changes, but rule_changes=auto"
        else:
            expected_count = config.rule_changes if evidence[0].surface else 0
            yield from check_equal(f"the number of changes of the rule for {name}", change_count, expected_count)
    yield from check_equal("whether objects are taken out", subtasks.has_take_outs, config.has_take_outs)
    yield from check_equal("whether there are cuts before the end", len(episode.cut_ids) > 1, config.continuous)
    if config.continuous:
        furniture = episode.house.furniture_by_name
        rooms = {furniture[item.furniture].room for item in subtasks.manipulation_segments if item.furniture}
        if len(rooms) < MIN_CONTINUOUS_ROOMS:
            yield f"the robot works in {len(rooms)} rooms, but should work in {MIN_CONTINUOUS_ROOMS} or more"


@invariant("latest_evidence_decides", "rule_not_latest", since_revision=2)
def check_latest_evidence(twin: TwinUnderCheck, other: TwinUnderCheck) -> Iterator[str]:
    """At each cut a rule agrees with its last three pieces of evidence, and where objects are taken out, all are."""
    for row in twin.candidate_rows:
        evidence_by_class = group_by_class(row.evidence)
        for rule in row.rule:
            latest = [item.receptacle for item in evidence_by_class.get(rule.object_class, [])[-MIN_EVIDENCE:]]
            if latest != [rule.receptacle] * MIN_EVIDENCE:
                yield f"{row.query_id} sends {rule.object_class} to the {rule.receptacle}, but its evidence to {latest}"
        if twin.subtasks.has_take_outs:
            counts = Counter(item.kind for item in twin.subtasks.commands if item.frame < row.context_frames[1])
            if counts[PUT_AWAY_KIND] + counts[DISTRACTOR_KIND] != counts[TAKE_OUT_KIND]:
                yield f"the put-aways and the take-outs before {row.query_id} differ in number"


@invariant("twins_differ_in_order", "evidence_not_mirrored", since_revision=2)
def check_twin_evidence(twin: TwinUnderCheck, other: TwinUnderCheck) -> Iterator[str]:
    """Twins always use opposite receptacles, and by each cut a rule that changes has the same evidence in both."""
    other_rows = {row.state_id: row for row in other.candidate_rows}
    for row in twin.candidate_rows:
        if row.state_id not in other_rows:
            continue
        other_evidence_by_class = group_by_class(other_rows[row.state_id].evidence)
        for name, evidence in group_by_class(row.evidence).items():
            placements = [(item.obj, item.receptacle) for item in evidence]
            other_placements = [(item.obj, item.receptacle) for item in other_evidence_by_class.get(name, [])]
            if any(first == second for first, second in zip(placements, other_placements, strict=False)):
                yield f"before {row.query_id}, both twins have a {name} object in one receptacle at once"
            if count_changes(evidence) and Counter(placements) != Counter(other_placements):
                yield f"before {row.query_id}, the twins' evidence for {name} differs in more than its order"
