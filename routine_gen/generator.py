"""The routine generator: the robot learns by example where a household keeps each class of object."""

from collections.abc import Sequence
from itertools import permutations, product

from datagen.core.gate import LabeledEpisode
from datagen.core.generator import FeasibilityChecks, Generator, SimulatedEpisode
from datagen.errors import RejectionError
from datagen.utils.rng import RngStreams
from datagen.world.house import House
from routine_gen import labeling
from routine_gen.checks import CHECKS
from routine_gen.checks.episode import RoutineEpisodeUnderCheck
from routine_gen.checks.invariants import Invariant
from routine_gen.config import RoutineConfig
from routine_gen.family import ROUTINE_FAMILY
from routine_gen.placement import build_scene, get_feasibility_checks
from routine_gen.planning import TWIN_SUFFIXES, RoutineEpisodeGroup, plan_episode_group
from routine_gen.sampling import RuleSampler
from routine_gen.schedule import estimate_min_minutes
from routine_gen.schema import CONTEXT_TYPE, RoutinePlannedRow, RoutineSubtasks


class RoutineGenerator(Generator[RoutineConfig, RoutineEpisodeGroup]):
    name = "routine"
    command = "python -m datagen.routine"
    context_type = CONTEXT_TYPE
    config_model = RoutineConfig
    subtasks_model = RoutineSubtasks
    families = (ROUTINE_FAMILY,)
    episodes_per_group = len(TWIN_SUFFIXES)
    checks = CHECKS
    episode_class = RoutineEpisodeUnderCheck

    def __init__(self, config: RoutineConfig) -> None:
        super().__init__(config)
        self._sampler = RuleSampler(config)

    def get_config_warnings(self) -> list[str]:
        config = self.config
        warnings = [
            f"pool.{name} will not appear: no set of {config.n_rules} rules with it fits the receptacles "
            "and is free of `could_claim` conflicts."
            for name in config.pool
            if name not in self._sampler.feasible_classes
        ]
        min_minutes = estimate_min_minutes(config) if config.continuous else 0
        if (config.context_minutes or 0) < min_minutes:
            warnings.append(
                f"context_minutes={config.context_minutes:g} is too short to show every rule and its changes, "
                f"so episodes will last about {min_minutes} minutes."
            )
        return warnings

    def plan_episodes(self, house: House, streams: RngStreams) -> RoutineEpisodeGroup:
        sampled_rules = self._sampler.sample_rules(streams)
        scene = build_scene(house, sampled_rules, self.config, streams)
        return plan_episode_group(sampled_rules, scene, self.config, streams)

    def get_traits(self, group: RoutineEpisodeGroup) -> list[str]:
        rules = group.sampled_rules
        objects = rules.told_evidence + rules.observed_evidence + rules.holdouts
        traits = {f"class:{obj.object_class}" for obj in objects}
        traits |= {f"category:{obj.category}" for obj in objects}
        traits |= {f"receptacle:{kind}" for kind in rules.receptacle_kinds}
        return sorted(traits)

    def get_planned_rows(self, group: RoutineEpisodeGroup, dataset_id: str) -> list[RoutinePlannedRow]:
        return list(labeling.iter_planned_rows(group, self.config.pool, dataset_id))

    def label_episodes(
        self, group: RoutineEpisodeGroup, episodes: Sequence[SimulatedEpisode], dataset_id: str
    ) -> list[LabeledEpisode]:
        twins = [
            labeling.label_twin(group, twin, episode, self.config.pool, dataset_id)
            for twin, episode in zip(group.twins, episodes, strict=True)
        ]
        invariants = [check for check in CHECKS if isinstance(check, Invariant)]
        for invariant, (twin, other_twin) in product(invariants, permutations(twins)):
            if violation := next(iter(invariant.function(twin, other_twin)), None):
                raise RejectionError(invariant.rejection_reason, f"{other_twin.subtasks.twin}: {violation}")
        labeled_episodes = []
        for twin, episode in zip(twins, episodes, strict=True):
            candidates = [
                labeling.build_candidate_row(row, episode.oracle_rollouts[row.state_id]) for row in twin.candidate_rows
            ]
            labeled_episodes.append(LabeledEpisode(twin.subtasks, candidates))
        return labeled_episodes

    def get_feasibility_checks(self) -> FeasibilityChecks:
        return get_feasibility_checks(self.config)
