"""Reports which episodes, tasks, errands and rules each house supports, by running the generators' planners on it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from pydantic import BaseModel

from datagen.errors import RejectionError, UserError
from datagen.generation.config import GenerationSpec
from datagen.language.phrasing import add_indefinite_article, format_count, format_list
from datagen.render.floor_plan import render_floor_plan_svg
from datagen.utils.files import write_text_atomically
from datagen.utils.parallel import map_with_progress
from datagen.utils.rng import RngStreams
from datagen.world.catalog import FURNITURE
from datagen.world.house import House
from datagen.world.sources import HouseSource

_MAX_CHECK_ATTEMPTS = 3
_DEFAULT_BUILTIN_LIMIT = 10


class Feasibility(BaseModel, frozen=True):
    supported: bool
    adds: list[str] = []  # The furniture that the planner had to add.
    why_not: str | None = None


# Group -> check name -> result. The group "episodes" has one check per generator.
FeasibilityByGroup = dict[str, dict[str, Feasibility]]


def evaluate_house_feasibility(
    house: House, rng_streams: RngStreams, recipes: Sequence[GenerationSpec]
) -> FeasibilityByGroup:
    """Return whether `house` supports an episode of each of `recipes`, and each of their feasibility checks."""
    support: FeasibilityByGroup = {"episodes": {}}
    for recipe in recipes:
        plan_house = partial(_plan_episode_house, recipe)
        max_attempts = recipe.config.tries_per_house
        support["episodes"][recipe.generator_name] = _check_feasibility(plan_house, house, rng_streams, max_attempts)
    for recipe in recipes:
        for group, checks in recipe.generator.get_feasibility_checks().items():
            results = support.setdefault(group, {})
            for name, check in checks.items():
                results[name] = _check_feasibility(check, house, rng_streams, _MAX_CHECK_ATTEMPTS)
    return support


def _check_feasibility(
    plan_house: Callable[[House, RngStreams], House], house: House, rng_streams: RngStreams, max_attempts: int
) -> Feasibility:
    """Call `plan_house` up to `max_attempts` times, and return the first success or the last failure."""
    failure_reason = None
    for retry in range(max_attempts):
        try:
            planned_house = plan_house(house, RngStreams(rng_streams.seed, rng_streams.attempt, retry))
        except RejectionError as rejection:
            failure_reason = (
                rejection.reason.replace("_", " ") if rejection.detail in ("", house.name) else rejection.detail
            )
        else:
            added = (
                furniture for furniture in planned_house.furniture if furniture.name not in house.furniture_by_name
            )
            return Feasibility(
                supported=True, adds=[add_indefinite_article(FURNITURE[furniture.kind].noun) for furniture in added]
            )
    return Feasibility(supported=False, why_not=failure_reason)


def _plan_episode_house(recipe: GenerationSpec, house: House, rng_streams: RngStreams) -> House:
    planned_house: House = recipe.generator.plan_episodes(house, rng_streams).episodes[0].house
    return planned_house


class HouseCompatibility(BaseModel, frozen=True):
    house: str
    rooms: list[str]
    furniture: int
    objects: int
    support: FeasibilityByGroup


def _evaluate_house(
    source: HouseSource, seed: int, recipes: Sequence[GenerationSpec], plans_directory: Path | None, index: int
) -> HouseCompatibility | str:
    """Evaluate house `index` of `source`. For an invalid house, return a message with its file, line and cause."""
    try:
        house = source.load_house(seed, index)
    except RejectionError as rejection:
        return rejection.detail
    if plans_directory:
        try:
            write_text_atomically(plans_directory / f"{house.name}.svg", render_floor_plan_svg(house))
        except OSError as error:
            raise UserError(
                f"--plans {plans_directory} cannot be written ({error.strerror}); choose another directory"
            ) from None
    return HouseCompatibility(
        house=house.name,
        rooms=[room.name for room in house.rooms],
        furniture=len(house.furniture),
        objects=len(house.objects),
        support=evaluate_house_feasibility(house, RngStreams(seed, index), recipes),
    )


class CompatibilityReport(BaseModel, frozen=True):
    houses: list[HouseCompatibility]
    broken: list[str]
    totals: dict[str, dict[str, int]]  # Group -> check name -> number of houses that support it.

    def format_text(self) -> str:
        lines = [line for house in self.houses for line in _iter_report_lines(house)]
        lines += [f"Skipped {cause}" for cause in self.broken]
        house_count_text = format_count(len(self.houses), "house")
        lines.append(f"{house_count_text} read and {len(self.broken):,} broken. Houses that support each:")
        for group, counts in self.totals.items():
            lines.append(f"  {group:9}{', '.join(f'{name} {count}' for name, count in counts.items())}")
        return "\n".join(lines)


def check_house_compatibility(
    source: HouseSource,
    recipes: Sequence[GenerationSpec],
    limit: int | None,
    seed: int,
    plans_directory: Path | None,
    workers: int | None,
) -> CompatibilityReport:
    """Evaluate `recipes` on the first `limit` houses of `source`, in `workers` processes, and return the report.

    If `plans_directory` is given, write an SVG floor plan of each house to it.
    """
    if source.house_count is None:
        house_count = limit or _DEFAULT_BUILTIN_LIMIT
    else:
        house_count = min(source.house_count, limit or source.house_count)
    results = list(
        map_with_progress(
            "Houses", partial(_evaluate_house, source, seed, recipes, plans_directory), range(house_count), workers
        )
    )
    houses = [result for result in results if isinstance(result, HouseCompatibility)]
    broken = [result for result in results if isinstance(result, str)]
    return CompatibilityReport(houses=houses, broken=broken, totals=_count_supporting_houses(houses))


def _count_supporting_houses(houses: Sequence[HouseCompatibility]) -> dict[str, dict[str, int]]:
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    for house in houses:
        for group, feasibility_by_name in house.support.items():
            totals[group].update(
                {name: int(feasibility.supported) for name, feasibility in feasibility_by_name.items()}
            )
    return {group: dict(counts) for group, counts in totals.items()}


def _iter_report_lines(house: HouseCompatibility) -> Iterator[str]:
    yield f"{house.house}: {', '.join(house.rooms)}"
    for group, feasibility_by_name in house.support.items():
        supported = []
        unsupported_lines = []
        for name, feasibility in feasibility_by_name.items():
            if not feasibility.supported:
                unsupported_lines.append(f"{'':11}not {name}: {feasibility.why_not}")
            elif group == "episodes":
                supported.append(name)
            else:
                supported.append(name + _format_added_furniture(feasibility))
        yield f"  {group:9}{', '.join(supported) or 'none'}"
        yield from unsupported_lines
    yield ""


def _format_added_furniture(feasibility: Feasibility) -> str:
    return f" (adds {format_list(feasibility.adds)})" if feasibility.adds else ""
