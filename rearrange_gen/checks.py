"""The checks that `datagen validate` runs on find and restore episodes."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from datagen.constants import FPS
from datagen.core.check import ValidationLevel, check, check_equal, check_fields_equal
from datagen.dataset.layout import FINAL_STATE_ID, FIRST_STATE_ID
from datagen.planning.episode_plan import CHORE_COMMAND_KIND
from datagen.planning.scene_builder import get_confusable_categories
from datagen.planning.symbolic_state import SymbolicState
from datagen.validation.checks.rows import check_standby_pose
from datagen.validation.episode import EpisodeUnderCheck
from datagen.world.catalog import OBJECTS
from rearrange_gen import success
from rearrange_gen.continuous_sampling import MIN_ROWS_TO_SPREAD
from rearrange_gen.evidence import find_answer_frame, find_deciding_move_index, find_last_move_index
from rearrange_gen.labeling import compute_axes
from rearrange_gen.placement import MIN_CONTINUOUS_ROOMS
from rearrange_gen.planning import MIN_CHORE_DURATION_S
from rearrange_gen.schema import UNMOVED_QUERY_KINDS, RearrangeRow, RearrangeSubtasks, get_location_options
from rearrange_gen.visibility import VisibilityChecker, get_chores_start_frame, get_twin_objects

_POSITION_TOLERANCE_M = 1e-6
_STANDBY_TOLERANCE_M = 0.05
_MAX_QUARTER_SHARE = 0.4
# The move count of a continuous episode is an estimate, and the durations of single moves vary.
_MIN_DURATION_FRACTION = 0.8
_DURATION_TOLERANCE_MINUTES = 5


class RearrangeEpisodeUnderCheck(EpisodeUnderCheck[RearrangeRow, RearrangeSubtasks]):
    @cached_property
    def visibility_checker(self) -> VisibilityChecker:
        return VisibilityChecker(self.scene_query, self.house, self.subtasks, self.qpos)

    def list_named_bodies(self, text: str) -> list[frozenset[str]]:
        """Return the bodies that each noun phrase of `text` can refer to, including "this mug" and "some bread"."""
        text = re.sub(r"\b(this|some) ", "the ", text)
        return [reference.bodies for reference in self.resolver.resolve_references(text)]

    def read_symbolic_state(self, frame: int) -> SymbolicState:
        """Return the state at `frame`, without reading the whole trajectory."""
        (qpos,) = self.reader.load_trajectory_array("qpos", slice(frame, frame + 1))
        return self.scene_query.get_symbolic_state(qpos)


@check("bodies_exist", "episode", is_blocking=True)
def check_body_references(episode: RearrangeEpisodeUnderCheck) -> Iterator[str]:
    """All locations, moves and answers refer to bodies of the house, and each row has the right kind of state."""
    subtasks = episode.subtasks
    house = episode.house
    locations = {location.surface_id for location in subtasks.places}
    answers = [answer for row in episode.candidate_rows for answer in row.answers]
    yield from (f"the house has no {name}" for name in sorted(locations - house.furniture_by_name.keys()))
    objects = {move.obj for move in subtasks.moves} | {answer.obj for answer in answers}
    objects |= {row.reference_obj for row in episode.candidate_rows if row.reference_obj}
    yield from (f"the house has no {name}" for name in sorted(objects - house.objects_by_name.keys()))
    if not subtasks.moves:
        yield "subtasks.json has no moves"
    used_locations = {name for move in subtasks.moves for name in (move.source, move.destination)}
    used_locations |= {answer.surface_id for answer in answers}
    yield from (f"{name} is not in the places of subtasks.json" for name in sorted(used_locations - locations))
    for row in episode.candidate_rows:
        answer_counts = (0,) if row.kind == "find_absent" else (1, 2)
        if len(row.answers) not in answer_counts:
            yield f"{row.query_id} needs one or two answers, or none if its object is absent"
        if (row.state_id in episode.state_overrides) == subtasks.continuous:
            yield f"{row.query_id} needs a {'recorded' if subtasks.continuous else 'built'} state"


@check("places_named", "episode")
def check_location_names(episode: RearrangeEpisodeUnderCheck) -> Iterator[str]:
    """Each location's room and surface identify its furniture uniquely, and locations are in alphabetical order."""
    names = [(location.room, location.surface) for location in episode.subtasks.places]
    yield from check_equal("the places", names, sorted(set(names)))
    for location in episode.subtasks.places:
        phrase = f"the {location.surface} in the {location.room}"
        room = episode.house.furniture_by_name[location.surface_id].room
        names_furniture = episode.resolver.refers_to_bodies(phrase, location.surface_id)
        if not names_furniture or episode.resolver.resolve_rooms(phrase) != [room]:
            yield f"{phrase!r} does not uniquely name {location.surface_id}"


@check("moves_made", "episode")
def check_move_sequence(episode: RearrangeEpisodeUnderCheck) -> Iterator[str]:
    """The moves transform the initial state into the final state, and each has a command and a unit that name it."""
    subtasks = episode.subtasks
    supports = {obj: location.support for obj, location in episode.initial_symbolic_state.objects.items()}
    command_task_ids = [command.task_id for command in subtasks.commands if command.kind != CHORE_COMMAND_KIND]
    yield from check_equal("the moves' commands", command_task_ids, [move.task_id for move in subtasks.moves])
    for move, command, unit in zip(subtasks.moves, subtasks.commands, subtasks.subtasks, strict=False):
        yield from check_equal(f"the source of {move.task_id}", move.source, supports[move.obj])
        yield from check_fields_equal(unit, {"task_id": move.task_id, "obj": move.obj}, f"{unit.unit_id}: ")
        twins = get_twin_objects(episode.house, move.obj)
        if subtasks.continuous:
            if episode.list_named_bodies(command.text) != [{move.obj, *twins}]:
                yield f"{command.text!r} does not name just {move.obj}"
        elif any(supports[twin] == move.source for twin in twins):
            yield f"{command.text!r} could mean either of two objects"
        for text in [unit.task_description] if subtasks.continuous else [command.text, unit.task_description]:
            if not episode.resolver.refers_to_bodies(text, move.obj, move.source, move.destination):
                yield f"{text!r} does not name {move.obj}, {move.source} and {move.destination}"
        supports[move.obj] = move.destination
    for obj, location in episode.final_symbolic_state.objects.items():
        yield from check_equal(f"where {obj} ends", location.support, supports[obj])


@check("moves_varied", "episode")
def check_move_variety(episode: RearrangeEpisodeUnderCheck) -> Iterator[str]:
    """The moved object count is within `n_moved`. At least one object is moved twice, and one ends in a receptacle."""
    yield from check_equal("continuous", episode.subtasks.continuous, episode.config.continuous)
    if episode.config.continuous:
        return
    counts = Counter(move.obj for move in episode.subtasks.moves)
    min_count, max_count = episode.config.moved_range
    if not min_count <= len(counts) <= max_count or max(counts.values()) < 2:
        yield (
            f"{len(counts)} objects are moved in {counts.total()} moves; "
            f"expected {min_count} to {max_count} objects, and at least one moved twice"
        )
    if not any(map(episode.final_symbolic_state.get_closed_receptacle, counts)):
        yield "no moved object ends shut in a receptacle"
    if episode.final_symbolic_state.fixtures != episode.initial_symbolic_state.fixtures:
        yield "a fixture does not end as it began"


@check("ending_unrelated", "episode")
def check_closing_chores(episode: RearrangeEpisodeUnderCheck) -> Iterator[str]:
    """The context lasts `context_minutes`, and ends with a minute or more of chores naming no location or answer."""
    subtasks = episode.subtasks
    if subtasks.continuous:
        return
    start_frame = get_chores_start_frame(subtasks)
    min_frame_count = max(start_frame + MIN_CHORE_DURATION_S * FPS, 60 * FPS * (episode.config.context_minutes or 0))
    if subtasks.n_frames < min_frame_count:
        yield f"the chores take only frames {start_frame} to {subtasks.n_frames - 1}"
    forbidden_bodies = {location.surface_id for location in subtasks.places}
    forbidden_bodies |= {answer.obj for row in episode.candidate_rows for answer in row.answers}
    for text in {command.text for command in subtasks.commands if command.frame >= start_frame}:
        if any(
            not mention.bodies.isdisjoint(forbidden_bodies) for mention in episode.resolver.resolve_references(text)
        ):
            yield f"the chore {text!r} names a place or an answer"


@check("work_continuous", "episode")
def check_continuous_work(episode: RearrangeEpisodeUnderCheck) -> Iterator[str]:
    """A continuous episode consists of moves in three or more rooms, and lasts about `context_minutes`.

    At every cut, the robot is at the same standby pose, and all surfaces hold the same number of staged objects.
    """
    subtasks = episode.subtasks
    if not subtasks.continuous:
        return
    yield from check_equal("the number of units", len(subtasks.subtasks), len(subtasks.moves))
    rooms = {episode.house.furniture_by_name[location.surface_id].room for location in subtasks.places}
    if len(rooms) < MIN_CONTINUOUS_ROOMS:
        yield f"the places are in {len(rooms)} rooms; expected {MIN_CONTINUOUS_ROOMS} or more"
    minutes = subtasks.n_frames / (60 * FPS)
    if minutes < _MIN_DURATION_FRACTION * (episode.config.context_minutes or 0) - _DURATION_TOLERANCE_MINUTES:
        yield f"the episode lasts {minutes:.0f} minutes, but context_minutes={episode.config.context_minutes:g}"
    states = {row.state_id: episode.get_symbolic_state(row.state_id) for row in episode.candidate_rows}
    initial_counts = Counter(location.support for location in episode.initial_symbolic_state.objects.values())
    for state_id, state in states.items():
        if Counter(location.support for location in state.objects.values()) != initial_counts:
            yield f"the object counts of the surfaces in {state_id} differ from those at frame 0"
    positions = [state.base[:2] for state in states.values()]
    if any(math.dist(position, positions[0]) > _STANDBY_TOLERANCE_M for position in positions):
        yield "the robot is not at the same standby pose at every cut"


@check("evidence_spread", "episode")
def check_evidence_spread(episode: RearrangeEpisodeUnderCheck) -> Iterator[str]:
    """In a continuous episode with many rows, no quarter of the moves has more than 40% of the deciding moves."""
    subtasks = episode.subtasks
    quarters = [
        4 * find_deciding_move_index(row, subtasks) // len(subtasks.moves)
        for row in episode.candidate_rows
        if row.kind not in UNMOVED_QUERY_KINDS
    ]
    if subtasks.continuous and len(quarters) >= MIN_ROWS_TO_SPREAD:
        ((quarter, count),) = Counter(quarters).most_common(1)
        if count > _MAX_QUARTER_SHARE * len(quarters):
            yield f"quarter {quarter + 1} of the moves decides {count} of {len(quarters)} rows"


@check("answers_true", "row")
def check_answer_locations(row: RearrangeRow, episode: RearrangeEpisodeUnderCheck) -> Iterator[str]:
    """Each answer is the object's location in the row's state (find) or before a move (restore). The axes match."""
    options = get_location_options(row.kind, episode.subtasks.places)
    names_by_surface_id = {location.surface_id: (location.room, location.surface) for location in options}
    yield from check_equal(
        "place_options",
        [(option.room, option.surface) for option in row.place_options],
        list(names_by_surface_id.values()),
    )
    cut_frame = row.context_frames[1]
    for answer in row.answers:
        if row.kind == "restore_previous":
            state = episode.read_symbolic_state(find_answer_frame(episode.subtasks, row.kind, answer.obj, cut_frame))
        else:
            state = episode.get_symbolic_state(row.state_id if row.family == "find" else FIRST_STATE_ID)
        location = state.objects[answer.obj]
        category = episode.house.objects_by_name[answer.obj].category
        yield from check_fields_equal(answer, {"surface_id": location.support, "category": category}, f"{answer.obj}: ")
        yield from check_equal(
            f"the place of {answer.obj}", (answer.room, answer.surface), names_by_surface_id.get(answer.surface_id)
        )
        if math.dist(answer.pos, location.pos) > _POSITION_TOLERANCE_M:
            yield f"{answer.obj} is not at its pos"
    cut_state = episode.get_symbolic_state(row.state_id if episode.subtasks.continuous else FINAL_STATE_ID)
    axes = compute_axes(row.answers, row.reference_obj, episode.house, episode.subtasks, cut_state, cut_frame)
    yield from check_equal("axes", row.axes, axes)
    yield from check_equal("unit_order", row.oracle.unit_order, [answer.obj for answer in row.answers])


@check("kind_true", "row")
def check_query_kind(row: RearrangeRow, episode: RearrangeEpisodeUnderCheck) -> Iterator[str]:
    """The query names its objects and no location. They are moved, have a twin or are displaced as `kind` requires."""
    subtasks = episode.subtasks
    house = episode.house
    objects = [row.reference_obj] if row.reference_obj else [answer.obj for answer in row.answers]
    expected_bodies = [{obj, *get_twin_objects(house, obj)} for obj in objects] or [set()]
    if episode.list_named_bodies(row.query) != expected_bodies:
        yield f"{row.query!r} does not name just {objects}"
    moves = subtasks.get_moves_before(row.context_frames[1])
    moved = {move.obj for move in moves}
    locations = episode.get_symbolic_state(row.state_id).objects
    is_moved_kind = row.kind not in UNMOVED_QUERY_KINDS
    for answer in row.answers:
        obj = answer.obj
        twins = get_twin_objects(house, obj)
        is_named = any(
            obj in bodies for command in subtasks.commands for bodies in episode.list_named_bodies(command.text)
        )
        yield from check_equal(
            f"whether {obj} was moved, and named", (obj in moved, is_named), (is_moved_kind, is_moved_kind)
        )
        if row.kind != "find_order":
            yield from check_equal(f"whether {obj} has a twin", bool(twins), row.kind == "find_target")
        if any(house.objects_by_name[twin].style != house.objects_by_name[obj].style for twin in twins):
            yield f"a twin of {obj} looks different"
        later_moves = moves[find_last_move_index(moves, obj) :] if subtasks.continuous else moves
        if any(move.obj in twins for move in later_moves):
            yield f"a twin of {obj} was moved too, so the query does not mean {obj}"
        if row.family == "restore" and locations[obj].support == answer.surface_id:
            yield f"{obj} is in its old place already"
        if any(move.obj == obj for move in moves[-1:]):
            yield f"the last move is of {obj}, which reveals the answer"


@check("optional_kind_true", "row")
def check_optional_kinds(row: RearrangeRow, episode: RearrangeEpisodeUnderCheck) -> Iterator[str]:
    """The object of `find_absent` is not in the house, and that of `restore_previous` was moved more than once.

    That of `find_order` was moved just before the last move of the object that the query names.
    """
    house = episode.house
    moves = episode.subtasks.get_moves_before(row.context_frames[1])
    objects = [answer.obj for answer in row.answers]
    yield from check_equal("offers_absent", row.offers_absent, episode.config.find_absent and row.family == "find")
    yield from check_equal("whether it has an absent_category", bool(row.absent_category), row.kind == "find_absent")
    yield from check_equal("whether it has a reference_obj", bool(row.reference_obj), row.kind == "find_order")
    if category := row.absent_category:
        if category not in episode.config.objects or f"the {OBJECTS[category].noun}" not in row.query:
            yield f"{row.query!r} does not name {category}, or that is not one of `objects`"
        if any(obj.category in get_confusable_categories(category) for obj in house.objects):
            yield f"the house has an object that looks like {category}"
    category_options: set[str] = set()
    if row.reference_obj:
        index = find_last_move_index(moves, row.reference_obj)
        preceding_objects = [moves[index - 1].obj] if index > 0 else []
        yield from check_equal(f"the object moved just before {row.reference_obj}", objects, preceding_objects)
        category_options = set(episode.config.objects) - {house.objects_by_name[row.reference_obj].category}
    yield from check_equal("category_options", row.category_options, sorted(category_options))
    if row.kind == "restore_previous" and any(sum(move.obj == obj for move in moves) < 2 for obj in objects):
        yield f"{objects[0]} was moved fewer than two times"


@check("standby_state", "row")
def check_standby_state(row: RearrangeRow, episode: RearrangeEpisodeUnderCheck) -> Iterator[str]:
    """A row starts from the final state. Only `restore_displaced` changes it, by placing just its queried objects."""
    if episode.subtasks.continuous:
        return
    override = episode.state_overrides[row.state_id]
    displaced = [answer.obj for answer in row.answers] if row.kind == "restore_displaced" else []
    yield from check_equal("the origin of its state", override.origin, FINAL_STATE_ID)
    yield from check_equal("the objects set out", [obj for obj, _ in override.place], displaced)
    yield from check_standby_pose(override.base, episode)
    if override.park and not displaced:
        yield f"{override.park[0]} is taken out of the house"


@check("answers_seen", "row", ValidationLevel.RECORDED)
def check_answer_visibility(row: RearrangeRow, episode: RearrangeEpisodeUnderCheck) -> Iterator[str]:
    """`exo_camera_1` clearly shows each answer and twin for a second. No query image has a pixel of a location."""
    for answer in row.answers:
        last_seen_frame = episode.visibility_checker.find_last_seen_frame(
            row.kind, answer.obj, answer.surface_id, row.context_frames[1]
        )
        yield from check_equal(f"last_seen_frame of {answer.obj}", answer.last_seen_frame, last_seen_frame)
    if episode.is_kept(row):
        start_qpos = episode.load_state(row.state_id).qpos
        yield from (reason.detail for reason in episode.visibility_checker.iter_drop_reasons(row, start_qpos))


@check("places_shown", "episode", ValidationLevel.RECORDED)
def check_location_visibility(episode: RearrangeEpisodeUnderCheck) -> Iterator[str]:
    """The context clearly shows every location, and sampled frames of the chores have no pixel of a queried object.

    In those frames the exo cameras show no location either. The wrist camera points down, and may show the base of one.
    """
    first_cut_frame = min((row.context_frames[1] for row in episode.candidate_rows), default=0)
    end_frame = min(get_chores_start_frame(episode.subtasks), first_cut_frame)
    locations = {location.surface_id for location in episode.subtasks.places}
    seen_bodies = {sighting.body for sighting in episode.scene_query.find_sightings(episode.qpos[:end_frame])}
    yield from (f"{name} is never plainly seen" for name in sorted(locations - seen_bodies))
    yield from episode.visibility_checker.iter_chore_leaks(episode.candidate_rows)


@check("proof_works", "row", ValidationLevel.REPLAYED)
def check_oracle_replay(row: RearrangeRow, episode: RearrangeEpisodeUnderCheck) -> Iterator[str]:
    """Replaying a row's oracle actions lifts or restores each object, as `oracle.completed` states."""
    if episode.is_kept(row):
        outcome = episode.scene_query.summarize_rollout(episode.replay_oracle_actions(row.state_id))
        completed = success.evaluate_completion(row.kind, row.answers, episode.house, outcome)
        yield from check_equal("completed", row.oracle.completed, completed)
