"""The rearrange generator's settings. Their defaults are in `conf/rearrange.yaml`."""

import operator
from typing import Annotated, Self

from pydantic import Field, field_validator, model_validator

from datagen.core.generator import DifficultyConfig
from datagen.errors import UserError
from datagen.language.phrasing import format_list
from datagen.planning.scene_builder import get_confusable_categories
from datagen.utils.config_validation import parse_int_range
from datagen.world.catalog import OBJECTS
from rearrange_gen.continuous_sampling import MIN_CATEGORY_COUNT, MOVABLE_PER_SURFACE
from rearrange_gen.sampling import MAX_MOVED_OBJECTS, MIN_MOVED_OBJECTS, QUERIED_UNMOVED_COUNT
from rearrange_gen.schema import OPTIONAL_QUERY_KINDS

# Six objects of this size fit on a dresser, and a hamper's lid closes over one.
_MAX_OBJECT_SIZE_M = (0.16, 0.12, 0.11)
_MIN_CONTINUOUS_MINUTES = 5
# A disabled switch is not stored, so it does not affect `dataset_id`.
_Switch = Annotated[bool, Field(strict=True, exclude_if=operator.not_)]


class RearrangeConfig(DifficultyConfig, frozen=True, extra="forbid", allow_inf_nan=False):
    n_moved: int | tuple[int, int] | None  # None if `continuous`.
    multi_fraction: Annotated[float, Field(ge=0, le=1, strict=True)]
    objects: tuple[str, ...]
    find_order: _Switch = False
    restore_previous: _Switch = False
    find_absent: _Switch = False
    continuous: _Switch = False
    # A copy of the shared key, from which a continuous episode's move count is estimated. It is stored with those keys.
    pace: Annotated[float, Field(exclude=True)] = 1.0

    @property
    def optional_kinds(self) -> frozenset[str]:
        """The optional query kinds that are enabled."""
        return frozenset(kind for kind in OPTIONAL_QUERY_KINDS if getattr(self, kind))

    @property
    def moved_range(self) -> tuple[int, int]:
        assert self.n_moved is not None, "a continuous episode has no n_moved"
        return (self.n_moved, self.n_moved) if isinstance(self.n_moved, int) else self.n_moved

    @field_validator("n_moved", mode="before")
    @classmethod
    def _validate_moved_count(cls, value: object) -> object:
        if value is not None:
            parse_int_range(value, MIN_MOVED_OBJECTS, MAX_MOVED_OBJECTS)
        return value

    @field_validator("objects")
    @classmethod
    def _validate_objects(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        """Require that every category in `names` fits at every location, and that no two are confusable."""
        allowed_names = [
            name
            for name, kind in OBJECTS.items()
            if all(map(float.__le__, kind.size, _MAX_OBJECT_SIZE_M, strict=False))
        ]
        for index, name in enumerate(names):
            if name not in allowed_names:
                reason = "is too large to fit everywhere" if name in OBJECTS else "is not in the catalog"
                raise ValueError(f"{name} {reason}; choose from {format_list(allowed_names)}")
            if confusable := get_confusable_categories(name).intersection(names[:index]):
                raise ValueError(f"{name} could be taken for the {min(confusable)} before it; list only one of them")
        return names

    @model_validator(mode="after")
    def _validate_schedule(self) -> Self:
        if self.continuous:
            self._check_continuous_settings()
        else:
            self._check_moved_count()
        return self

    def _check_continuous_settings(self) -> None:
        if self.n_moved is not None or self.multi_fraction:
            raise UserError(
                f"continuous=true moves {MOVABLE_PER_SURFACE} objects per surface and asks for one at a time, but "
                f"n_moved={self.n_moved} and multi_fraction={self.multi_fraction:g}; use level=lifelong, which sets "
                "n_moved=null and multi_fraction=0, and leave those two as they are"
            )
        if (self.context_minutes or 0) < _MIN_CONTINUOUS_MINUTES:
            raise UserError(
                f"continuous=true needs context_minutes={_MIN_CONTINUOUS_MINUTES} or more, but it is "
                f"{self.context_minutes or 'null'}"
            )
        if len(self.objects) < MIN_CATEGORY_COUNT:
            raise UserError(
                f"objects lists {len(self.objects)} categories, but continuous=true takes {MIN_CATEGORY_COUNT} or more"
            )

    def _check_moved_count(self) -> None:
        if self.n_moved is None:
            raise UserError(
                f"n_moved=null needs continuous=true; give a number from {MIN_MOVED_OBJECTS} to {MAX_MOVED_OBJECTS}"
            )
        required_count = self.moved_range[1] + QUERIED_UNMOVED_COUNT + 1
        if len(self.objects) < required_count:
            raise UserError(
                f"objects lists {len(self.objects)} categories, but moving {self.moved_range[1]} takes "
                f"{required_count}: one for each object that is moved or asked about, and one for all others. "
                "List more, or lower n_moved"
            )
