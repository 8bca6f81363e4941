from dataclasses import dataclass

import pytest

from datagen.core.generator import SimulatedEpisode
from datagen.errors import RejectionError
from datagen.generation.attempt import attempt_house
from datagen.generation.simulation import run_group_oracle_rollouts, simulate_trajectories
from datagen.generation.spec_loading import load_spec
from datagen.sim.assets import write_missing_assets
from datagen.sim.scene import Scene
from routine_gen.generator import RoutineGenerator
from routine_gen.planning import RoutineEpisodeGroup


@dataclass(frozen=True)
class SimulatedPair:
    generator: RoutineGenerator
    group: RoutineEpisodeGroup
    scene: Scene
    episodes: list[SimulatedEpisode]

    def apply_gate(self, first=None, second=None, group=None):
        """Label and gate the pair. `first`, `second` and `group` replace its episodes and its plan."""
        episodes = [first or self.episodes[0], second or self.episodes[1]]
        return self.generator.build_labels(group or self.group, episodes, "test")


@pytest.fixture(scope="session")
def simulated_pair(tmp_path_factory):
    """A simulated pair with a decoy, kept in memory so that tests can modify it."""
    root = tmp_path_factory.mktemp("pair")
    spec = load_spec("routine", ["seed=1", "decoy=true"])
    write_missing_assets(root / "assets")
    pairs = []
    pace = spec.config.pace

    def simulate_group(group):
        scene = Scene.write_and_load(group.scene.house, root / "contexts" / "type3" / "pair")
        episodes = run_group_oracle_rollouts(scene, group, simulate_trajectories(scene, group, pace), pace)
        if failures := [
            rollout.abort_reason
            for episode in episodes
            for rollout in episode.oracle_rollouts.values()
            if rollout.abort_reason
        ]:
            raise RejectionError("oracle_gave_up", failures[0])
        pairs.append(SimulatedPair(spec.generator, group, scene, episodes))

    result = attempt_house(spec, 0, simulate_group)
    assert pairs, [(attempt.reason, attempt.detail) for attempt in result.tries]
    return pairs[0]
