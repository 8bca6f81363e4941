"""An attempt on one house: new plans are sampled until one yields episodes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Literal

from datagen.core.generator import EpisodeGroup
from datagen.dataset.journal import HouseAttempt, PlanAttempt
from datagen.errors import RejectionError
from datagen.generation.config import GenerationSpec
from datagen.utils.rng import RngStreams

MAX_DISCARDS_PER_HOUSE = 3  # Skip a house after this many of its plans were discarded in simulation.


def attempt_house(spec: GenerationSpec, index: int, process_group: Callable[[EpisodeGroup], None]) -> HouseAttempt:
    """Sample plans for house `index` until one is accepted, and return the outcome of every plan.

    `process_group` is called with each planned group, and raises `RejectionError` to discard it.
    """
    with spec.catalog.activate():
        return _sample_plans(spec, index, process_group)


def _sample_plans(spec: GenerationSpec, index: int, process_group: Callable[[EpisodeGroup], None]) -> HouseAttempt:
    generator = spec.generator
    seed = spec.config.seed
    try:
        with _add_replay_note(spec, index, 0):
            house = spec.source.load_house(seed, index)
    except RejectionError as rejection:
        rejected_attempt = PlanAttempt(outcome="rejected", reason=rejection.reason, detail=rejection.detail)
        return HouseAttempt(index=index, house=None, tries=(rejected_attempt,))

    plan_attempts: list[PlanAttempt] = []
    for retry_index in range(spec.config.tries_per_house):
        group: EpisodeGroup | None = None
        traits: tuple[str, ...] = ()
        try:
            with _add_replay_note(spec, index, retry_index):
                group = generator.plan_episodes(house, RngStreams(seed, index, retry_index))
                traits = tuple(sorted(set(generator.get_traits(group))))
                process_group(group)
        except RejectionError as rejection:
            outcome: Literal["rejected", "discarded"] = "rejected" if group is None else "discarded"
            plan_attempts.append(
                PlanAttempt(outcome=outcome, reason=rejection.reason, detail=rejection.detail, traits=traits)
            )
            if sum(plan_attempt.outcome == "discarded" for plan_attempt in plan_attempts) == MAX_DISCARDS_PER_HOUSE:
                break
        else:
            plan_attempts.append(PlanAttempt(outcome="accepted", traits=traits))
            episodes = tuple(plan.name for plan in group.episodes)
            return HouseAttempt(index=index, house=house.name, tries=tuple(plan_attempts), episodes=episodes)
    return HouseAttempt(index=index, house=house.name, tries=tuple(plan_attempts))


@contextmanager
def _add_replay_note(spec: GenerationSpec, index: int, retry_index: int) -> Iterator[None]:
    """Add the command that reproduces an unexpected exception to its traceback."""
    try:
        yield
    except RejectionError:
        raise
    except BaseException as error:
        error.add_note(f"To run this try alone: {spec.format_replay_command(index, retry_index)}")
        raise
