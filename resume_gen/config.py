"""Configuration of the resume generator. The defaults are in `conf/resume.yaml`."""

from collections.abc import Collection, Iterable
from typing import Annotated, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from datagen.errors import UserError
from datagen.language.phrasing import format_list, spell_number
from datagen.planning.errands import ERRANDS
from datagen.planning.scene_builder import get_confusable_categories
from datagen.utils.config_validation import parse_int_range
from datagen.world.catalog import OBJECTS, get_kinds_with_tag
from resume_gen.spare_objects import DEFAULT_UNIT_COUNTS, MAX_SPARES, MAX_UNITS
from resume_gen.tasks import TASK_TYPES
from resume_gen.tasks.base import TaskConfig
from resume_gen.tasks.carrying import CarryTask
from resume_gen.variants import LIFELONG_VARIANT, VARIANTS

SamplingWeights = dict[str, Annotated[float, Field(ge=0, le=1e6, strict=True)]]

_RANGE_LIMITS = {"n_units": (min(DEFAULT_UNIT_COUNTS), MAX_UNITS), "interruptions": (1, 12)}


class ResumeConfig(TaskConfig, frozen=True):
    variants: SamplingWeights
    tasks: SamplingWeights
    errands: SamplingWeights

    @field_validator("k_src", "k_dst", mode="before")
    @classmethod
    def _validate_spare_setting(cls, value: object) -> object:
        if value != "balanced":
            parse_int_range(value, 0, MAX_SPARES, "balanced, ", "; no more objects fit in one countable layer")
        return value

    @field_validator(*_RANGE_LIMITS, mode="before")
    @classmethod
    def _parse_range(cls, value: object, info: ValidationInfo) -> tuple[int, int]:
        return parse_int_range(value, *_RANGE_LIMITS[str(info.field_name)])

    @field_validator("objects", "appliances")
    @classmethod
    def _validate_catalog_names(cls, names: tuple[str, ...], info: ValidationInfo) -> tuple[str, ...]:
        appliances = get_kinds_with_tag("appliance")
        known_names = list(OBJECTS) if info.field_name == "objects" else appliances
        _require_known_names(names, known_names)
        if not names or len(set(names)) < len(names):
            raise ValueError(f"list at least one, and each once, of {format_list(known_names)}")
        return names

    @field_validator("variants", "tasks", "errands")
    @classmethod
    def _validate_weights(cls, weights: SamplingWeights, info: ValidationInfo) -> SamplingWeights:
        known_names = {"variants": list(VARIANTS), "tasks": list(TASK_TYPES), "errands": list(ERRANDS)}
        _require_known_names(weights, known_names[str(info.field_name)])
        enabled_count = sum(weight > 0 for weight in weights.values())
        n_tasks = info.data.get("n_tasks", 2)
        if info.field_name == "tasks" and enabled_count < n_tasks:
            raise ValueError(
                f"an episode's tasks differ in type: give at least {spell_number(n_tasks)} a share above 0"
            )
        if not enabled_count:
            raise ValueError("give at least one a share above 0")
        return weights

    @model_validator(mode="after")
    def _validate_object_categories(self) -> Self:
        carry_task_names = [
            name for name, weight in self.tasks.items() if weight and issubclass(TASK_TYPES[name], CarryTask)
        ]
        if len(carry_task_names) > 1 and set(self.objects) <= get_confusable_categories(self.objects[0]):
            raise UserError(
                f"objects=[{','.join(self.objects)}]: two object tasks in an episode need objects that look different; "
                f"list another category, or set tasks.{carry_task_names[-1]}=0"
            )
        return self

    @model_validator(mode="after")
    def _validate_schedule(self) -> Self:
        if self.schedule == "variants":
            for key in ("n_tasks", *_RANGE_LIMITS):
                if getattr(self, key) != ResumeConfig.model_fields[key].default:
                    raise UserError(f"{key} applies only to a free schedule; add schedule=free")
            return self
        if self.schedule == LIFELONG_VARIANT:
            self._validate_lifelong_schedule()
            return self
        if self.visit_wording == "every" and self.tasks.get("visit_rooms"):
            raise UserError(
                "with visit_wording=every all work must stay in visited rooms, which schedule=free cannot arrange; "
                "use visit_wording=counted"
            )
        max_unit_counts = sorted(
            min(self.n_units[1], TASK_TYPES[name].max_units) for name, weight in self.tasks.items() if weight
        )
        max_interruptions = sum(max_unit_counts[-self.n_tasks :]) - self.n_tasks
        low, high = self.interruptions
        if high < self.n_tasks or low > max_interruptions:
            raise UserError(
                f"interruptions=[{low},{high}] is infeasible: a task is interrupted at least once and fewer times than "
                f"it has units, so these n_tasks and n_units allow {self.n_tasks} to {max_interruptions}"
            )
        return self

    def _validate_lifelong_schedule(self) -> None:
        for key in ("n_tasks", "interruptions"):
            if getattr(self, key) != ResumeConfig.model_fields[key].default:
                raise UserError(f"{key} does not apply to schedule=lifelong, where context_minutes determines it")
        has_other_errands = any(weight for name, weight in self.errands.items() if name != "check")
        requirements = {
            "context_minutes": self.context_minutes is not None,
            "wording=varied, which makes its commands unique": self.wording == "varied",
            "visit_wording=counted, since other work crosses unvisited rooms": self.visit_wording == "counted",
            "a share of 0 for all errands but check, the only one that can be repeated": not has_other_errands,
        }
        for requirement, is_met in requirements.items():
            if not is_met:
                raise UserError(f"schedule=lifelong needs {requirement}; level=lifelong sets that")


def _require_known_names(names: Iterable[str], known_names: Collection[str]) -> None:
    if unknown := [name for name in names if name not in known_names]:
        raise ValueError(f"{unknown[0]} is not one of {format_list(list(known_names))}")
