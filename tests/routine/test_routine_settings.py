"""Invalid settings are rejected before generation, with the cause and a remedy."""

import re
from pathlib import Path

import pytest
import yaml

from datagen.errors import UserError
from datagen.generation.spec_loading import load_spec
from routine_gen.capacity import find_feasible_class_sets
from routine_gen.config import RoutineConfig
from tests.generating import NO_CLAIM_OVERRIDES

ONLY_FOOD = [f"~pool.{name}" for name in ("CLOTH", "DISH", "GADGET", "TOILETRY", "TOOL", "TOY", "STATIONERY")]


def load_generator(*overrides):
    return load_spec("routine", overrides).generator


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (["pool.FOOD.evidence=[Apple,Banana]"], "pool.FOOD.evidence has the unknown category 'Banana'; use .*Apple"),
        (["pool.FOOD.holdout=[Fridge]"], "pool.FOOD.holdout has the unknown category 'Fridge'"),
        (["pool.DISH.lookalikes=[Sofa]"], "pool.DISH.lookalikes has the unknown category 'Sofa'"),
        (["pool.FOOD.receptacles=[Fridge,Sofa]"], "unknown receptacle 'Sofa'; use Dresser, .*Fridge"),
        (["pool.FOOD.receptacles=[Fridge,Fridge]"], "two different receptacles"),
        (["pool.FOOD.receptacles=[Fridge]"], "two different receptacles"),
        (["pool.FOOD.holdout=[Apple]"], "Apple is both evidence and holdout"),
        (["pool.DISH.holdout=[Apple]"], r"Apple is both evidence and holdout \(pool.FOOD.evidence and pool.DISH.hold"),
        (["pool.DISH.evidence=[Apple]"], "Apple is in the pool twice"),
        (["pool.DISH.evidence=[Cup,Cup]"], "lists Cup twice"),
        (["pool.DISH.lookalikes=[Egg]"], "Egg is in the pool twice"),
        (["pool.DISH.holdout=[]"], "pool.DISH.holdout"),
        (["pool.FOOD.subject=Food"], 'end in "go" or "goes"'),
        (["pool.CLOTH.subject=Cloth goes"], "would name the class"),
        (["pool.CLOTH.subject=Table goes"], "would name the class"),
        (ONLY_FOOD, "has only FOOD; use n_rules=1"),
        ([*ONLY_FOOD, "~pool.FOOD"], "the pool is empty"),
        (["n_rules=1000000000"], "more than the limit of 4"),
        (["evidence=seen"], "observed"),
        (["n_rules=0"], "n_rules"),
        (["k=2"], "at least 3 evidence objects"),
        (["k=3.5"], "k=3.5"),
        (["k=1000000"], r"cannot hold 1000000 \w+ evidence objects, or its holdouts; use k=\d or less"),
        (["pool.TOILETRY.receptacles=[Dresser,SideTable]"], "the side table cannot hold 3 TOILETRY evidence"),
        (["decoy=true", "decoy_categories=[Mug]"], "which pool.DISH covers"),
        (["decoy=true", "decoy_categories=[]"], "decoy_categories is empty"),
    ],
)
def test_invalid_settings_are_rejected(overrides, message):
    with pytest.raises(UserError, match=message):
        load_generator(*overrides)


def test_error_reports_exact_maximum_k():
    with pytest.raises(UserError) as error:
        load_generator("k=30")
    max_k = int(re.search(r"use k=(\d+) or less", str(error.value))[1])
    load_generator(f"k={max_k}")
    with pytest.raises(UserError, match="cannot hold"):
        load_generator(f"k={max_k + 1}")


def test_class_sets_that_overflow_a_receptacle_are_infeasible():
    config = load_generator("k=6").config
    assert ("FOOD", "DISH") not in find_feasible_class_sets(config)
    assert ("FOOD", "DISH") in find_feasible_class_sets(config.model_copy(update={"k": 3}))
    with pytest.raises(UserError, match=r"n_rules=2 with k=6: .*use n_rules=1 or less, or k=[34] or less"):
        find_feasible_class_sets(
            config.model_copy(update={"pool": {name: config.pool[name] for name in ("FOOD", "DISH")}})
        )


def test_maximum_rules_and_evidence_exclude_only_conflicting_classes():
    assert load_generator("n_rules=4", "k=6", *NO_CLAIM_OVERRIDES).get_config_warnings() == []
    assert [warning.split()[0] for warning in load_generator("n_rules=4", "k=6").get_config_warnings()] == [
        "pool.TOILETRY",
        "pool.STATIONERY",
    ]


def test_documented_pool_is_accepted():
    page = (Path(__file__).parents[2] / "docs/routine.md").read_text(encoding="utf-8")
    pool = yaml.safe_load(re.search(r"```yaml\n(.*?)```", page, re.DOTALL)[1])
    assert find_feasible_class_sets(RoutineConfig(**dict(load_generator().config) | {"pool": pool})) == [
        ("FOOD", "VALUABLE")
    ]
