"""Places the tasks and errands of a lifelong episode. Appliances and errand targets are placed once, and recur."""

import copy
import math
from collections.abc import Mapping, Sequence

import numpy as np

from datagen.errors import RejectionError
from datagen.language.referring_expressions import require_name
from datagen.planning.errands.base import Errand
from datagen.planning.errands.check import CheckErrand
from datagen.planning.scene_builder import SceneBuilder
from datagen.utils.rng import RngStreams
from datagen.world.house import XY, House
from resume_gen.config import ResumeConfig
from resume_gen.lifelong.sampling import TaskRequest, sample_lifelong_schedule
from resume_gen.placement import PlacedSchedule, create_task_spec
from resume_gen.tasks import TASK_TYPES
from resume_gen.tasks.base import Task
from resume_gen.variants import LIFELONG_VARIANT

_ERRAND_TARGET_COUNT = 3
_MIN_OBJECT_TASKS = 2  # A house that holds fewer is rejected, unless the schedule has fewer anyway.


def place_lifelong_schedule(config: ResumeConfig, house: House, streams: RngStreams) -> PlacedSchedule:
    """Sample a schedule and place it in `house`. If it does not fit, repeat that with one object task fewer."""
    max_object_tasks = len(config.objects)
    while True:
        builder = SceneBuilder(house)
        unit_counts = {
            name: counts
            for name, weight in config.tasks.items()
            if weight and (counts := TASK_TYPES[name].get_feasible_unit_counts(builder, config))
        }
        variant, requests = sample_lifelong_schedule(
            config, unit_counts, max_object_tasks, streams.fixed_across_retries["outline"]
        )
        try:
            tasks = _place_tasks(config, requests, builder, streams)
            category_rng = streams.fixed_across_retries["errand kinds"]
            placement_rng = streams["errand places"]
            checks = [CheckErrand(builder, category_rng, placement_rng) for _ in range(_ERRAND_TARGET_COUNT)]
            for name in sorted(builder.reserved_furniture):  # Furniture that was added later can make a name ambiguous.
                require_name(builder.names.describe(name))
        except RejectionError:
            max_object_tasks = sum(not request.is_recurring for request in requests.values()) - 1
            if max_object_tasks < _MIN_OBJECT_TASKS:
                raise
            continue
        errands = {
            errand_id: _sample_errand(checks, tasks[variant.get_interrupted_task_id(errand_id)].end_xy, placement_rng)
            for errand_id in variant.errand_ids
        }
        return PlacedSchedule(builder, LIFELONG_VARIANT, variant, tasks, errands)


def _place_tasks(
    config: ResumeConfig, requests: Mapping[str, TaskRequest], builder: SceneBuilder, streams: RngStreams
) -> dict[str, Task]:
    """Return a task for each of `requests`. Appliances are placed first, while there is most space."""
    tasks: dict[str, Task] = {}
    first_tasks_by_kind: dict[str, Task] = {}
    for task_id, request in sorted(requests.items(), key=lambda item: not item[1].is_recurring):
        kind = request.appliance_kind
        task_config = config.model_copy(update={"appliances": (kind,)}) if kind else config
        spec = create_task_spec(task_id, request.unit_count, task_config, streams, request.template_index)
        if kind in first_tasks_by_kind:
            tasks[task_id] = copy.copy(first_tasks_by_kind[kind])
            tasks[task_id].spec = spec
            continue
        if not request.is_recurring and builder.reserved_categories >= set(config.objects):
            raise RejectionError("too_few_tasks_fit", f"no object category is left for {task_id}")
        tasks[task_id] = TASK_TYPES[request.type](spec, builder)
        if kind:
            first_tasks_by_kind[kind] = tasks[task_id]
    return {task_id: tasks[task_id] for task_id in requests}


def _sample_errand(errands: Sequence[Errand], task_xy: XY | None, rng: np.random.Generator) -> Errand:
    """Return any of `errands` but the nearest to `task_xy`."""
    if task_xy:
        errands = sorted(errands, key=lambda errand: math.dist(errand.end_xy, task_xy))[1:]
    return errands[int(rng.integers(len(errands)))]
