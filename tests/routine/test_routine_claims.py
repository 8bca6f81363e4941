"""No holdout or decoy shares an episode with a class whose rule could also cover it."""

import pytest

from datagen.errors import UserError
from datagen.generation.spec_loading import load_spec
from datagen.utils.rng import RngStreams
from routine_gen.sampling import RuleSampler

AMBIGUOUS_PAIRS = {
    ("Glue_Bottle", "TOILETRY"),
    ("Glue_Bottle", "TOOL"),
    ("Rubber_Duck", "TOILETRY"),
    ("Hand_Towel", "TOILETRY"),
    ("Book", "STATIONERY"),
}


@pytest.mark.parametrize("rule_count", [2, 3, 4])
def test_default_pool_draws_every_class_and_no_ambiguous_pair(rule_count):
    config = load_spec("routine", [f"n_rules={rule_count}", "decoy=true"]).generator.config
    sampler = RuleSampler(config)
    samples = [sampler.sample_rules(RngStreams(7, attempt)) for attempt in range(140)]
    for rules in samples:
        categories = [rules.decoy_category, *(item.category for item in rules.holdouts)]
        assert not AMBIGUOUS_PAIRS & {(category, name) for category in categories for name in rules.receptacle_options}
    assert {name for rules in samples for name in rules.receptacle_options} == set(config.pool)
    assert {rules.decoy_category for rules in samples} == {"Book", "Candle"}


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (["pool.TOOL.could_claim=[Glue]"], "could_claim has the unknown category 'Glue'"),
        ([], "one lists another's holdout in could_claim"),
        (["~pool.TOOL", "n_rules=1", "decoy=true", "decoy_categories=[Book]"], "add another category"),
    ],
)
def test_unusable_claims_are_rejected(overrides, message):
    removals = [f"~pool.{name}" for name in ("FOOD", "CLOTH", "DISH", "GADGET", "TOILETRY", "TOY")]
    with pytest.raises(UserError, match=message):
        load_spec("routine", [*removals, *overrides])
