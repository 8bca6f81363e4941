"""The errand of closing a laptop."""

from datagen.planning.errands.mechanisms import MechanismErrand


class CloseLaptop(MechanismErrand):
    name = "close_laptop"
    opens = False
    furniture_kinds = fallback_kinds = ("Laptop",)
