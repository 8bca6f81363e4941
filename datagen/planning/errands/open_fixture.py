"""The errand of opening a drawer or the fridge and leaving it open."""

from datagen.planning.errands.mechanisms import MechanismErrand


class OpenFixture(MechanismErrand):
    name = "open_fixture"
    opens = True
