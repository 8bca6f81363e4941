"""Cached resume plans for tests, retried in the same way as in generation."""

from functools import cache

from datagen.errors import RejectionError
from datagen.generation.spec_loading import load_spec
from datagen.utils.rng import RngStreams


@cache
def load_generator(*overrides):
    return load_spec("resume", overrides).generator


@cache
def load_house(index):
    return _load_house_source().load_house(7, index)


@cache
def _load_house_source():
    return load_spec("resume").source


def plan_with_retries(generator, house, seed, index):
    for retry in range(8):
        try:
            return generator.plan_episodes(house, RngStreams(seed, index, retry))
        except RejectionError:
            continue
    raise AssertionError(f"{house.name} has no plan")


@cache
def plan_groups(count, *overrides):
    return [plan_with_retries(load_generator(*overrides), load_house(index), 7, index) for index in range(count)]


@cache
def plan_rows(count, *overrides):
    return [row for group in plan_groups(count, *overrides) for row in load_generator().get_planned_rows(group, "test")]
