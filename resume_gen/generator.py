"""The resume generator: errands interrupt the robot's tasks, and it is asked to finish them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from datagen.core.gate import LabeledEpisode
from datagen.core.generator import FeasibilityChecks, Generator, SimulatedEpisode
from datagen.utils.rng import RngStreams
from datagen.world.house import XYZ, House
from resume_gen.audit.known_shortcuts import describe_known_shortcuts
from resume_gen.checks import CHECKS
from resume_gen.checks.episode import ResumeEpisodeUnderCheck
from resume_gen.config import ResumeConfig
from resume_gen.family import RESUME_FAMILY
from resume_gen.labeling import build_planned_row, label_episode
from resume_gen.lifelong.sampling import validate_lifelong_config
from resume_gen.placement import get_feasibility_checks
from resume_gen.planning import ResumeEpisodeGroup, plan_episode_group
from resume_gen.schema import CONTEXT_TYPE, REVISION, ResumePlannedRow, ResumeSubtasks
from resume_gen.tasks import TASK_TYPES
from resume_gen.tasks.put_in_container import BASKET_MAX_OBJECT_LENGTH_M, PutInContainer
from resume_gen.variants import LIFELONG_VARIANT


class ResumeGenerator(Generator[ResumeConfig, ResumeEpisodeGroup]):
    name = "resume"
    revision = REVISION
    command = "python -m datagen.resume"
    context_type = CONTEXT_TYPE
    config_model = ResumeConfig
    subtasks_model = ResumeSubtasks
    families = (RESUME_FAMILY,)
    checks = CHECKS
    episode_class = ResumeEpisodeUnderCheck

    def __init__(self, config: ResumeConfig) -> None:
        super().__init__(config)
        for task_type, weight in config.tasks.items():
            if weight:
                TASK_TYPES[task_type].validate_config(config)
        if config.schedule == LIFELONG_VARIANT:
            validate_lifelong_config(config)

    @classmethod
    def get_max_object_size(cls, values: Mapping[str, Any]) -> XYZ:
        length, width, height = super().get_max_object_size(values)
        task_weights = values.get("tasks")
        if isinstance(task_weights, dict) and task_weights.get(PutInContainer.name):
            length = width = BASKET_MAX_OBJECT_LENGTH_M
        return length, width, height

    def get_config_warnings(self) -> Sequence[str]:
        return describe_known_shortcuts(self.config)

    def plan_episodes(self, house: House, streams: RngStreams) -> ResumeEpisodeGroup:
        return plan_episode_group(self.config, house, streams)

    def get_traits(self, group: ResumeEpisodeGroup) -> Iterator[str]:
        yield f"variant:{group.variant_name}"
        for task in group.schedule.episode_tasks.tasks.values():
            yield f"task:{task.type}"
            if task.category:
                yield f"object:{task.category}"
            if task.appliance:
                yield f"appliance:{group.plan.house.furniture_by_name[task.appliance].kind}"
        errands = group.schedule.episode_tasks.errands.values()
        yield from sorted({f"errand:{errand.type}" for errand in errands})
        yield from sorted({f"fetch_scope:{errand.fetch_scope}" for errand in errands if errand.fetch_scope})

    def get_planned_rows(self, group: ResumeEpisodeGroup, dataset_id: str) -> Sequence[ResumePlannedRow]:
        return [build_planned_row(group, cut_state, dataset_id) for cut_state in group.schedule.queried_cut_states]

    def label_episodes(
        self, group: ResumeEpisodeGroup, episodes: Sequence[SimulatedEpisode], dataset_id: str
    ) -> Sequence[LabeledEpisode]:
        return [label_episode(group, episode, dataset_id) for episode in episodes]

    def get_feasibility_checks(self) -> FeasibilityChecks:
        return get_feasibility_checks(self.config)
