"""Named random streams, so that changing the draws of one stream does not affect the others."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

FIXED_RETRY_COUNT = 5


@dataclass(frozen=True)
class RngStreams:
    """The random streams of one `retry` of one `attempt`. Every lookup returns a newly seeded generator."""

    seed: int
    attempt: int
    retry: int = 0

    @property
    def fixed_across_retries(self) -> RngStreams:
        """Streams that are identical for the first `FIXED_RETRY_COUNT` retries of a house.

        Use them for choices with a target distribution, so that rejections do not make difficult choices rarer. Later
        retries get new streams.
        """
        return replace(self, retry=0) if self.retry < FIXED_RETRY_COUNT else self

    def __getitem__(self, name: str) -> np.random.Generator:
        return np.random.default_rng([zlib.crc32(name.encode()), self.attempt, self.retry, self.seed])


def shuffle_copy[T](items: Iterable[T], rng: np.random.Generator) -> list[T]:
    """Return `items` as a new list, shuffled by `rng`."""
    shuffled = list(items)
    rng.shuffle(shuffled)
    return shuffled
