"""The instructions for a pick and a place. They label recorded segments and exports, and prompt a tested policy."""

from typing import Literal

from datagen.language.phrasing import add_indefinite_article
from datagen.oracle.controller import RobotController


def format_instruction(
    driver: RobotController, stage: Literal["pick", "place"], obj: str, furniture: str, is_inside: bool
) -> str:
    """Return the sentence for picking `obj` from `furniture`, or for placing it there, in the current state.

    A pick uses the indefinite article if another object of the category is on `furniture`, or started there.
    """
    noun = driver.names.get_noun(obj)
    if stage == "place":
        return f"Place the {noun} {driver.describe_location(furniture, is_inside)}."
    category = driver.house.objects_by_name[obj].category
    locations = driver.get_symbolic_state().objects
    same_category_count = sum(
        other.category == category and furniture in (other.on, locations[other.name].support)
        for other in driver.house.objects
    )
    object_phrase = add_indefinite_article(noun) if same_category_count > 1 else f"the {noun}"
    return f"Pick up {object_phrase} from {driver.describe_body(furniture)}."
