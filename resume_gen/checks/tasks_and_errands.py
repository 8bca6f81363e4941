"""Checks the task and errand entries of an episode."""

from collections.abc import Container, Iterator

from datagen.constants import FPS
from datagen.core.check import check, check_equal, check_fields_equal
from datagen.planning.episode_plan import CHORE_COMMAND_KIND
from datagen.planning.errands import ERRANDS
from datagen.world.catalog import OBJECTS, has_tag
from resume_gen.checks.episode import ResumeEpisodeUnderCheck
from resume_gen.schema import STOP_FOR_CHORES_KIND, ErrandEntry, TaskEntry
from resume_gen.tasks import TASK_TYPES
from resume_gen.tasks.visit_rooms import get_allowed_room_counts
from resume_gen.variants import LIFELONG_VARIANT, VARIANTS


@check("references", "episode", is_blocking=True)
def check_references(episode: ResumeEpisodeUnderCheck) -> Iterator[str]:
    """The types, tasks, errands, bodies and cuts that the labels name all exist."""
    subtasks = episode.subtasks
    house = episode.house
    if subtasks.variant not in (VARIANTS if episode.config.schedule == "variants" else [episode.config.schedule]):
        yield f"there is no variant {subtasks.variant} with schedule={episode.config.schedule}"
        return
    variant = episode.variant
    yield from check_equal("the tasks' ids", [task.task_id for task in subtasks.tasks], variant.task_ids)
    yield from check_equal("the errands' ids", [errand.task_id for errand in subtasks.errands], variant.errand_ids)
    yield from check_equal(
        "the units' task ids", {unit.task_id for unit in episode.non_chore_units}, set(variant.block_ids)
    )
    yield from check_equal(
        "the cuts of states/index.json", list(episode.state_frames)[1:-1], [cut.cut_id for cut in subtasks.cuts]
    )
    references: list[tuple[str | None, Container[str]]] = []
    for task in subtasks.tasks:
        references += [(task.type, TASK_TYPES), *((actor, house.objects_by_name) for actor in task.actors or ())]
        references += [
            (body, house.furniture_by_name)
            for body in (task.src_surface, task.dst_surface, task.container, task.appliance)
        ]
        references.append((task.category, OBJECTS))
    chore_ids = {unit.task_id for unit in episode.chore_units}
    for command in (command for command in subtasks.commands if command.task_id not in chore_ids):
        if command.kind == "stop_errand":
            references.append((str(command.errand), episode.errands_by_id))
        elif command.kind != STOP_FOR_CHORES_KIND:
            references.append((command.task_id, episode.tasks_by_id))
    for errand in subtasks.errands:
        references += [(errand.type, ERRANDS), (errand.target, house.furniture_by_name | house.objects_by_name)]
        references += [(errand.src_surface, house.furniture_by_name), (errand.dst_surface, house.furniture_by_name)]
    for slot in (slot for *_, slots in episode.pending_slot_lists for slot in slots):
        references += [(slot.task_id, episode.tasks_by_id), (slot.type, TASK_TYPES)]
    for item in (item for row in episode.candidate_rows for item in row.finished):
        references.append((item.task_id, episode.errands_by_id if item.type in ERRANDS else episode.tasks_by_id))
        references.append((item.type, {*ERRANDS, *TASK_TYPES}))
    references += [(row.state_id, episode.cuts_by_id) for row in episode.candidate_rows]
    yield from (
        f"the labels refer to {name}, which does not exist"
        for name, known_names in references
        if name is not None and name not in known_names
    )


@check("tasks", "episode")
def check_tasks(episode: ResumeEpisodeUnderCheck) -> Iterator[str]:
    """Tasks differ in category and, unless lifelong, in type, match the config, and list all their objects or rooms."""
    entries = episode.subtasks.tasks
    config = episode.config
    is_lifelong = config.schedule == LIFELONG_VARIANT
    if not is_lifelong:
        yield from check_equal("the number of tasks", len(entries), config.n_tasks)
    categories = [task.category for task in entries if task.category]
    has_repeated_type = len({task.type for task in entries}) < len(entries)
    if (has_repeated_type and not is_lifelong) or len(set(categories)) < len(categories):
        yield "the tasks share a type or a category"
    for task in entries:
        low, high = (min(n, TASK_TYPES[task.type].max_units) for n in config.n_units)
        allowed_counts = get_allowed_room_counts(config) if task.rooms else range(low, high + 1)
        if task.n not in allowed_counts or task.n_planned != task.n:
            yield f"{task.task_id} has n {task.n} and n_planned {task.n_planned}"
        yield from (f"{task.task_id}: {error}" for error in _iter_task_errors(task, episode))


def _iter_task_errors(task: TaskEntry, episode: ResumeEpisodeUnderCheck) -> Iterator[str]:
    house = episode.house
    unit_objects = [unit.obj for unit in episode.get_units(task.task_id)]
    if task.actors or task.category:
        objects = [obj for obj in house.objects if obj.category == task.category]
        yield from check_equal("actors", sorted(task.actors or ()), sorted(obj.name for obj in objects))
        if len({obj.style for obj in objects}) > 1:
            yield "its actors differ in style"
        if len(set(unit_objects) & set(task.actors or ())) < len(unit_objects):
            yield f"its units carry {unit_objects}, which are not distinct members of actors"
        if task.src_surface in (task.destination, house.furniture_by_name[str(task.destination)].on):
            yield "its destination is its source, or stands on it"
    if task.appliance:
        yield from check_equal("button_joint", task.button_joint, f"{task.appliance}_joint")
        if not has_tag(house.furniture_by_name[task.appliance], "appliance") or set(unit_objects) != {task.appliance}:
            yield f"its units press {unit_objects}, and its appliance is {task.appliance}"
    if task.rooms is not None:
        yield from check_equal("rooms, in order,", sorted(task.rooms), sorted(room.id for room in house.rooms))
        yield from check_equal("n", task.n, len(house.rooms))
        yield from check_equal("the obj of its units", set(unit_objects), {None})


@check("rooms", "episode")
def check_rooms(episode: ResumeEpisodeUnderCheck) -> Iterator[str]:
    """The furniture of each task and errand stands inside the room that the labels and the sentences give it."""
    house = episode.house
    entries: list[TaskEntry | ErrandEntry] = [*episode.subtasks.tasks, *episode.subtasks.errands]
    bodies = [body for entry in entries for body in (entry.src_surface, entry.dst_surface, entry.target) if body]
    for furniture in (
        house.furniture_by_name[body] for body in dict.fromkeys(bodies) if body in house.furniture_by_name
    ):
        if not house.get_room(furniture.room).contains(furniture.pos[:2]):
            yield f"{furniture.name} does not stand in room {furniture.room}"


@check("errands", "episode")
def check_errands(episode: ResumeEpisodeUnderCheck) -> Iterator[str]:
    """An errand is one unit on a target that no task or other errand uses, with the correct room and `fetch_scope`."""
    used_bodies = {body for task in episode.subtasks.tasks for body in (*(task.actors or ()), task.target)}
    for errand in episode.subtasks.errands:
        if errand.target in used_bodies:
            yield f"{errand.task_id} targets {errand.target}, which a task or an earlier errand also uses"
        if episode.config.schedule != LIFELONG_VARIANT:  # Lifelong errands recur.
            used_bodies.add(errand.target)
        yield from check_equal(
            f"the obj of {errand.task_id}'s units",
            [unit.obj for unit in episode.get_units(errand.task_id)],
            [errand.target],
        )
        end_furniture = episode.house.furniture_by_name[errand.dst_surface or errand.src_surface or errand.target]
        expected = {"room": end_furniture.room, "fetch_scope": compute_fetch_scope(errand, episode)}
        yield from check_fields_equal(errand, expected, f"{errand.task_id}.")


@check("chores", "episode", since_revision=2)
def check_chores(episode: ResumeEpisodeUnderCheck) -> Iterator[str]:
    """Chores occur only with `context_minutes`, end at the first row, reach that length, and use no task's bodies."""
    minutes = None if episode.config.schedule == LIFELONG_VARIANT else episode.config.context_minutes
    units = episode.chore_units
    subtasks = episode.subtasks
    if not minutes or not units:
        yield from check_equal("whether there are chores", bool(units), bool(minutes))
        return
    cut_frame = min((episode.state_frames[row.state_id] for row in episode.candidate_rows), default=0)
    if cut_frame != units[-1].end_frame + 1 or cut_frame < minutes * 60 * FPS:
        yield f"the first row is at frame {cut_frame}; expected the end of the chores, after at least {minutes:g} min"
    chore_commands = [
        (command.frame, command.task_id) for command in subtasks.commands if command.kind == CHORE_COMMAND_KIND
    ]
    yield from check_equal("the chores' commands", chore_commands, [(unit.start_frame, unit.task_id) for unit in units])
    entries: list[TaskEntry | ErrandEntry] = [*subtasks.tasks, *subtasks.errands]
    used_bodies = {body for entry in entries for body in (entry.src_surface, entry.dst_surface, entry.target)}
    used_bodies = used_bodies.union(*(task.actors or () for task in subtasks.tasks)) - {None}
    for unit in units:
        if shared_bodies := used_bodies & {unit.obj, *(part.furniture for part in unit.segments)}:
            yield f"{unit.unit_id} uses {sorted(map(str, shared_bodies))}, as does a task or an errand"


def compute_fetch_scope(errand: ErrandEntry, episode: ResumeEpisodeUnderCheck) -> str | None:
    """Return the `fetch_scope` that the surfaces of `errand` imply, or None unless it is a `fetch_one`."""
    if errand.type != "fetch_one":
        return None
    source, destination = (
        episode.house.furniture_by_name[str(body)] for body in (errand.src_surface, errand.dst_surface)
    )
    if source is destination:
        return "same_surface"
    return "same_room" if source.room == destination.room else "other_room"
