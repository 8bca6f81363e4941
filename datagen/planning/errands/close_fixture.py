"""The errand of closing a drawer or the fridge, which starts open."""

from datagen.planning.errands.mechanisms import MechanismErrand


class CloseFixture(MechanismErrand):
    name = "close_fixture"
    opens = False
