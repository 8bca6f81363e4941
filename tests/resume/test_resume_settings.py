"""Validation errors and warnings of the resume config."""

import pytest

from datagen.errors import UserError
from datagen.planning.errands import ERRANDS
from datagen.world.catalog import OBJECTS
from resume_gen.spare_objects import compute_best_counting_accuracy
from resume_gen.tasks import TASK_TYPES
from resume_gen.tasks.put_in_container import BASKET_CAPACITY, BASKET_MAX_OBJECT_LENGTH_M, can_basket_hold
from tests.resume.planning import load_generator


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ("k_src=[4,1]", r"k_src=\[4,1\]: put the low end first: \[1,4\]"),
        ("k_src=500", "k_src=500: use numbers from 0 to 8"),
        ("k_dst=-1", "k_dst=-1: use numbers from 0"),
        ("k_dst=two", "k_dst=two: use balanced, a whole number"),
        ("k_dst=true", "use balanced, a whole number"),
        ("k_src=1.5", "use balanced, a whole number"),
        ("k_src=[1,2,3]", "a range such as"),
        ("k_dst=8", r"room for 13 mugs .* keep k_dst to \d or less"),
        ("objects=[Mug,Plate]", "take Plate out of objects"),
        ("objects=[Mug,Teapot]", "Teapot is not one of"),
        ("objects=[Mug,Cup]", "look different"),
        ("appliances=[]", "list at least one"),
        ("appliances=[Sofa]", "Sofa is not one of"),
        ("control_fraction=14", "control_fraction=14"),
        ("visit_wording=all", "'counted' or 'every'"),
        ("timing=fast", "'balanced' or 'natural'"),
        ("n_tasks=3", "add schedule=free"),
        ("schedule=free n_tasks=5", "less than or equal to 4"),
        ("schedule=free n_tasks=4 tasks.visit_rooms=0", "at least four"),
        ("schedule=free n_units=[2,5]", "use numbers from 3 to 10"),
        ("schedule=free interruptions=13", "use numbers from 1 to 12"),
        ("schedule=free n_units=3 interruptions=[5,8]", "allow 2 to 4"),
        ("schedule=free n_tasks=3 interruptions=2", "allow 3 to 12"),
        ("level=hard visit_wording=every", "use visit_wording=counted"),
        ("context_minutes=721", "less than or equal to 720"),
        ("errands.check=-1", "errands.check=-1"),
        ("+errands.dance=1", "dance is not one of"),
        ("variants.A=0 variants.B=0 variants.C=0", "give at least one a share"),
        ("tasks.move_objects=0 tasks.put_in_container=0 tasks.press_button=0", "at least two"),
    ],
)
def test_invalid_config_error_names_cause_and_fix(overrides, message):
    with pytest.raises(UserError, match=message):
        load_generator(*overrides.split())


def test_best_counting_accuracy_is_chance_only_with_balanced_spares():
    assert compute_best_counting_accuracy("balanced", "balanced") == pytest.approx((1 / 2 + 1 / 3 + 1 / 4) / 3)
    assert compute_best_counting_accuracy(2, "balanced") == pytest.approx(1)


def test_unbalanced_spares_warn_with_counting_accuracy():
    assert load_generator().get_config_warnings() == []
    (warning,) = load_generator("k_src=[0,4]", "k_dst=[0,3]").get_config_warnings()
    assert "about 62%" in warning
    assert "chance is 36%" in warning


def test_every_task_and_errand_type_has_a_config_weight():
    assert set(TASK_TYPES) == set(load_generator().config.tasks)
    assert set(ERRANDS) == set(load_generator().config.errands)


def test_basket_holds_its_capacity_of_every_small_category():
    small_categories = [name for name, kind in OBJECTS.items() if max(kind.size[:2]) <= BASKET_MAX_OBJECT_LENGTH_M]
    assert set(load_generator().config.objects) <= set(small_categories)
    assert [name for name in small_categories if not can_basket_hold(name, BASKET_CAPACITY)] == []
