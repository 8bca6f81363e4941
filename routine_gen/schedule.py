"""Samples the order of the put-aways, take-outs and looks in a routine context, and the cuts between them.

A schedule is shared by both twins. It refers to a class's two receptacles as sides: side 0 is where a twin's rule
ends, and side 1 is the other receptacle, so twins use opposite receptacles in every job.

A rule that changes is shown in blocks. A block puts each object of the class away on one side and takes it out again,
and then does the same on the other side. So at every cut, twins have had the same evidence in the opposite order.
"""

import itertools
from collections import Counter, deque
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from datagen.utils.rng import shuffle_copy
from routine_gen.config import RoutineConfig
from routine_gen.sampling import SampledRules

_CONCURRENT_BLOCK_COUNT = 2
_CUT_INTERVAL_S = 45 * 60.0
_MIN_CUT_COUNT = 2
_LOOK_PROBABILITY = 0.5  # After a block, of looking into both receptacles of a random class.
_TYPICAL_TRANSFER_S = 80.0  # All durations are at pace 0.5.
_LOOK_DURATION_S = 50.0
_CLOSING_DURATION_S = 200.0  # The steps that twins share before a cut.
_MAX_QUARTER_FRACTION = 1 / 3  # Of the deciding moments. It is below 40% because the times are estimates.
_MAX_SCHEDULE_SAMPLES = 200


class Transfer(NamedTuple):
    """Carries an object from its surface into a receptacle, or back."""

    evidence_index: int  # In `SampledRules.told_evidence`.
    side: int = 0
    is_take_out: bool = False


class Look(NamedTuple):
    receptacle: str


type Job = Transfer | Look


class Period(NamedTuple):
    """The jobs between two cuts."""

    jobs: tuple[Job, ...]
    min_end_time_s: float = 0.0


class _Block(NamedTuple):
    object_class: str
    is_look: bool = False


def sample_schedule(
    rules: SampledRules, config: RoutineConfig, transfer_durations_s: Mapping[str, float], rng: np.random.Generator
) -> tuple[Period, ...]:
    """Return the periods of a context. `transfer_durations_s` estimates one transfer of each told class."""
    if config.continuous:
        return _sample_continuous_schedule(rules, config, transfer_durations_s, rng)
    if not config.rule_changes:
        return (Period(tuple(_iter_unchanged_jobs(rules))),)
    rounds = range(_count_blocks(int(config.rule_changes)))
    blocks = [_Block(name) for _ in rounds for name in shuffle_copy(rules.told_classes, rng)]
    jobs = _interleave_blocks(list(zip(blocks, _sample_block_jobs(blocks, rules, config, rng), strict=True)), rng)
    for look in rules.looks:
        jobs.insert(int(rng.integers(len(jobs) + 1)), Look(look.receptacle))
    return (Period(tuple(jobs)),)


def get_latest_sides(periods: Sequence[Period], rules: SampledRules) -> dict[str, int]:
    """Return, for each rule's class, the side of its last transfer in `periods`. An observed rule is on side 0."""
    transfers = (job for period in periods for job in period.jobs if isinstance(job, Transfer))
    sides = {rules.told_evidence[job.evidence_index].object_class: job.side for job in transfers}
    return {name: sides.get(name, 0) for name in rules.rule_classes}


def estimate_min_minutes(config: RoutineConfig) -> int:
    """Return the typical length of a continuous context that has only the blocks that the rules of `config` need."""
    observed_count = int(config.evidence == "mixed")
    block_count = 1 if config.rule_changes in (0, "auto") else _count_blocks(int(config.rule_changes))
    transfer_count = (config.n_rules - observed_count) * block_count * 4 * config.k
    work_s = transfer_count * _TYPICAL_TRANSFER_S + observed_count * 2 * _LOOK_DURATION_S
    return round((work_s + _MIN_CUT_COUNT * _CLOSING_DURATION_S) / 60)


def compute_max_quarter_fraction(times: Sequence[float], duration: float) -> float:
    """Return the largest fraction of `times` that one quarter of `duration` holds."""
    return max(Counter(min(3, int(4 * time / duration)) for time in times).values()) / len(times)


def _iter_unchanged_jobs(rules: SampledRules) -> Iterator[Job]:
    for index in range(len(rules.told_evidence) + 1):
        yield from (Look(look.receptacle) for look in rules.looks if look.preceding_evidence_count == index)
        if index < len(rules.told_evidence):
            yield Transfer(index)


def _sample_continuous_schedule(
    rules: SampledRules, config: RoutineConfig, transfer_durations_s: Mapping[str, float], rng: np.random.Generator
) -> tuple[Period, ...]:
    """Return periods that fill `config.context_minutes`, with the deciding moments spread as evenly as was found.

    A deciding moment is the last evidence of a rule before a cut. Its time does not depend on the sides.
    """
    context_s = 60 * (config.context_minutes or 0)
    durations_s = {_Block(name, is_look=True): 2 * _LOOK_DURATION_S for name in rules.receptacle_options}
    durations_s |= {_Block(name): 4 * config.k * transfer_durations_s[name] for name in rules.told_classes}
    cut_count = max(_MIN_CUT_COUNT, round(context_s / _CUT_INTERVAL_S))
    candidates = []
    for _ in range(_MAX_SCHEDULE_SAMPLES):
        blocks = _sample_blocks(rules, config, durations_s, context_s - cut_count * _CLOSING_DURATION_S, rng)
        block_jobs = list(zip(blocks, _sample_block_jobs(blocks, rules, config, rng), strict=True))
        boundaries = _find_cut_indices(blocks, rules, durations_s, cut_count)
        period_jobs = [_interleave_blocks(block_jobs[start:end], rng) for start, end in itertools.pairwise(boundaries)]
        cut_times_s, deciding_times_s = _estimate_times(period_jobs, rules, transfer_durations_s)
        scale = context_s / cut_times_s[-1]
        periods = tuple(Period(tuple(jobs), time * scale) for jobs, time in zip(period_jobs, cut_times_s, strict=True))
        fraction = compute_max_quarter_fraction(deciding_times_s, cut_times_s[-1])
        if fraction <= _MAX_QUARTER_FRACTION:
            return periods
        candidates.append((fraction, periods))
    return min(candidates, key=lambda candidate: candidate[0])[1]


def _list_first_blocks(rules: SampledRules) -> list[_Block]:
    """Return the blocks that must precede the first cut: one for each rule."""
    return [_Block(name, is_look=name not in rules.told_classes) for name in rules.rule_classes]


def _sample_blocks(
    rules: SampledRules,
    config: RoutineConfig,
    durations_s: Mapping[_Block, float],
    target_s: float,
    rng: np.random.Generator,
) -> list[_Block]:
    """Return blocks that last about `target_s`, or longer if the rules need it.

    Unless `config.rule_changes` fixes the rules' blocks, distractor classes are drawn as often as the rules' classes.
    """
    first_blocks = _list_first_blocks(rules)
    later_blocks: list[_Block] = []
    optional_classes: Sequence[str] = rules.told_classes
    if config.rule_changes not in (0, "auto"):
        repeat_count = _count_blocks(int(config.rule_changes)) - 1
        later_blocks = [block for block in first_blocks if not block.is_look] * repeat_count
        optional_classes = rules.distractor_classes

    def has_time_for(block: _Block) -> bool:
        planned_s = sum(durations_s[planned] for planned in first_blocks + later_blocks)
        return planned_s + durations_s[block] / 2 < target_s

    for name in rules.distractor_classes:
        if has_time_for(_Block(name)):
            first_blocks.append(_Block(name))
    while has_time_for(block := _Block(shuffle_copy(optional_classes, rng)[0])):
        later_blocks.append(block)
        if rng.random() < _LOOK_PROBABILITY:
            later_blocks.append(_Block(shuffle_copy(rules.receptacle_options, rng)[0], is_look=True))
    return shuffle_copy(first_blocks, rng) + shuffle_copy(later_blocks, rng)


def _find_cut_indices(
    blocks: Sequence[_Block], rules: SampledRules, durations_s: Mapping[_Block, float], cut_count: int
) -> list[int]:
    """Return 0 and, for each of `cut_count` cuts, the number of `blocks` before it.

    The first cut waits until every rule is shown, and the others divide the remaining time evenly.
    """
    start_times_s = np.cumsum([0.0, *(durations_s[block] for block in blocks)])
    min_index = 1 + max(map(blocks.index, _list_first_blocks(rules)))
    first_cut_s = max(start_times_s[min_index], start_times_s[-1] / cut_count)
    cut_times_s = np.linspace(first_cut_s, start_times_s[-1], cut_count)
    return [0, *(int(abs(start_times_s - time).argmin()) for time in cut_times_s)]


def _estimate_times(
    period_jobs: Sequence[Sequence[Job]], rules: SampledRules, transfer_durations_s: Mapping[str, float]
) -> tuple[list[float], list[float]]:
    """Return the time of the cut after each of `period_jobs`, and the times of all cuts' deciding moments."""
    time_s = 0.0
    cut_times_s = []
    deciding_times_s = []
    latest_times_s = {}
    for jobs in period_jobs:
        for job in jobs:
            if isinstance(job, Look):
                time_s += _LOOK_DURATION_S
                for item in rules.observed_evidence:
                    if job.receptacle in rules.receptacle_options[item.object_class]:
                        latest_times_s[item.object_class] = time_s
            else:
                object_class = rules.told_evidence[job.evidence_index].object_class
                time_s += transfer_durations_s[object_class]
                if not job.is_take_out:
                    latest_times_s[object_class] = time_s
        time_s += _CLOSING_DURATION_S
        cut_times_s.append(time_s)
        deciding_times_s += [latest_times_s[name] for name in rules.rule_classes]
    return cut_times_s, deciding_times_s


def _count_blocks(change_count: int) -> int:
    """Return the number of blocks for `change_count` changes: one in each, and one at about every other boundary."""
    return round((2 * change_count + 1) / 3)


def _sample_block_jobs(
    blocks: Sequence[_Block], rules: SampledRules, config: RoutineConfig, rng: np.random.Generator
) -> list[list[Job]]:
    """Return the jobs of each of `blocks`."""
    final_sides = {}
    for name in rules.told_classes:
        change_count = config.rule_changes
        if change_count and name in rules.distractor_classes:
            change_count = "auto"
        final_sides[name] = iter(_sample_final_sides(blocks.count(_Block(name)), change_count, rng))
    block_jobs: list[list[Job]] = []
    for name, is_look in blocks:
        if is_look:
            block_jobs.append([Look(kind) for kind in shuffle_copy(rules.receptacle_options[name], rng)])
            continue
        indices = shuffle_copy((i for i, item in enumerate(rules.told_evidence) if item.object_class == name), rng)
        final_side = next(final_sides[name])
        first_side = 1 - final_side if config.rule_changes else final_side
        block_jobs.append(
            [*_iter_transfers(indices, first_side, rules, rng), *_iter_transfers(indices[::-1], final_side, rules, rng)]
        )
    return block_jobs


def _sample_final_sides(block_count: int, change_count: int | str, rng: np.random.Generator) -> list[int]:
    """Return the side on which each of `block_count` blocks ends, such that the last ends on side 0.

    With a `change_count` of "auto" the sides are independent. Otherwise the rule changes that many times in all.
    """
    if not block_count or not change_count:
        return [0] * block_count
    boundary_count = block_count - 1
    if isinstance(change_count, str):
        flips: np.ndarray = rng.integers(2, size=boundary_count)
    else:
        # A block that ends on another side than its predecessor starts without a change.
        flips = rng.permutation(boundary_count) < block_count + boundary_count - change_count
    return [int(flips[index:].sum()) % 2 for index in range(block_count)]


def _iter_transfers(
    indices: Sequence[int], side: int, rules: SampledRules, rng: np.random.Generator
) -> Iterator[Transfer]:
    """Yield a put-away on `side` for each of `indices`, in order, and its take-out at a random later position.

    Two objects of one category are never inside together, so that a take-out command refers to exactly one.
    """
    stored: dict[str, int] = {}  # By category.
    for index in indices:
        category = rules.told_evidence[index].category
        for stored_category in shuffle_copy(stored, rng):
            if stored_category == category or rng.random() < 0.5:
                yield Transfer(stored.pop(stored_category), side, is_take_out=True)
        stored[category] = index
        yield Transfer(index, side)
    for index in shuffle_copy(stored.values(), rng):
        yield Transfer(index, side, is_take_out=True)


def _interleave_blocks(block_jobs: Sequence[tuple[_Block, Sequence[Job]]], rng: np.random.Generator) -> list[Job]:
    """Return the jobs of `block_jobs`, each drawn from one of the first unfinished blocks of different classes."""
    queues = [(block, deque(jobs)) for block, jobs in block_jobs]
    interleaved = []
    while queues := [(block, queue) for block, queue in queues if queue]:
        first_queues: dict[_Block, deque[Job]] = {}
        for block, queue in queues:
            first_queues.setdefault(block, queue)
        active_queues = list(first_queues.values())[:_CONCURRENT_BLOCK_COUNT]
        interleaved.append(active_queues[rng.integers(len(active_queues))].popleft())
    return interleaved
