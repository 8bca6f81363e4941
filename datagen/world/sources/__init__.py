"""House sources: procedurally generated built-in houses, and ProcTHOR files."""

import zlib
from dataclasses import dataclass
from typing import Annotated, Literal, Protocol

from pydantic import BaseModel, Field, field_validator

from datagen.world.house import House
from datagen.world.sources.splits import Split

_BUILTIN_HOUSES_PER_SPLIT = 10**9
_FIRST_BUILTIN_INDEX = {"test": 0, "train": _BUILTIN_HOUSES_PER_SPLIT, "val": 2 * _BUILTIN_HOUSES_PER_SPLIT}


class BuiltinConfig(BaseModel, frozen=True, extra="forbid"):
    source: Literal["builtin"] = "builtin"


class ProcthorConfig(BaseModel, frozen=True, extra="forbid", coerce_numbers_to_str=True):
    source: Literal["procthor"] = "procthor"
    path: str = Field(min_length=1)
    ids: tuple[str, ...] | None = Field(None, min_length=1)

    @field_validator("ids", mode="before")
    @classmethod
    def _wrap_single_id(cls, ids: object) -> object:
        return [ids] if isinstance(ids, str | int) else ids


SourceConfig = Annotated[BuiltinConfig | ProcthorConfig, Field(discriminator="source")]


class HouseSource(Protocol):
    @property
    def house_count(self) -> int | None:
        """The number of houses, including invalid ones, or None if the source is unbounded."""

    @property
    def fingerprint(self) -> str:
        """A hash of the houses and their names that is independent of the location of their files."""

    def load_house(self, seed: int, attempt: int) -> House:
        """Return a distinct house for each `attempt` below `house_count`. Raise `RejectionError` if it is invalid."""


@dataclass(frozen=True)
class BuiltinSource:
    split: Split = "test"
    house_count = None
    fingerprint = ""

    def load_house(self, seed: int, attempt: int) -> House:
        """Return the house `attempt` indices after a start index derived from `seed`, wrapping within the split."""
        from datagen.world.sources.builtin import build_house

        offset = (zlib.crc32(str(seed).encode()) + attempt) % _BUILTIN_HOUSES_PER_SPLIT
        return build_house(_FIRST_BUILTIN_INDEX[self.split] + offset)


def open_house_source(config: BuiltinConfig | ProcthorConfig, split: Split | None = None) -> HouseSource:
    """Return the source that `config` selects, restricted to `split`. Raise `UserError` if it has no valid house."""
    if isinstance(config, BuiltinConfig):
        return BuiltinSource(split or "test")
    from datagen.world.sources.procthor.source import ProcthorSource

    return ProcthorSource(config.path, config.ids, split)
