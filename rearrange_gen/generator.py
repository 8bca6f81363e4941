"""The rearrange generator: the robot moves objects between surfaces, and is asked where they are or were."""

from collections.abc import Sequence

from datagen.core.check import collect_checks
from datagen.core.gate import LabeledEpisode
from datagen.core.generator import Generator, SimulatedEpisode
from datagen.utils.rng import RngStreams
from datagen.world.house import House
from rearrange_gen import checks, labeling
from rearrange_gen.config import RearrangeConfig
from rearrange_gen.family import FIND_FAMILY, RESTORE_FAMILY
from rearrange_gen.planning import RearrangeEpisodeGroup, plan_episode_group
from rearrange_gen.schema import CONTEXT_TYPE, RearrangePlannedRow, RearrangeSubtasks


class RearrangeGenerator(Generator[RearrangeConfig, RearrangeEpisodeGroup]):
    name = "rearrange"
    command = "python -m datagen.rearrange"
    context_type = CONTEXT_TYPE
    revision = 5
    config_model = RearrangeConfig
    subtasks_model = RearrangeSubtasks
    families = (FIND_FAMILY, RESTORE_FAMILY)
    episode_class = checks.RearrangeEpisodeUnderCheck
    checks = collect_checks(checks)

    def plan_episodes(self, house: House, streams: RngStreams) -> RearrangeEpisodeGroup:
        return plan_episode_group(self.config, house, streams)

    def get_traits(self, group: RearrangeEpisodeGroup) -> list[str]:
        house = group.plan.house
        categories = {f"category:{house.objects_by_name[move.obj].category}" for move in group.moves}
        destinations = {f"destination:{house.furniture_by_name[move.destination].kind}" for move in group.moves}
        return sorted(categories | destinations)

    def get_planned_rows(self, group: RearrangeEpisodeGroup, dataset_id: str) -> list[RearrangePlannedRow]:
        return list(labeling.iter_planned_rows(group, dataset_id))

    def label_episodes(
        self, group: RearrangeEpisodeGroup, episodes: Sequence[SimulatedEpisode], dataset_id: str
    ) -> list[LabeledEpisode]:
        return [labeling.label_episode(group, episodes[0], dataset_id)]
