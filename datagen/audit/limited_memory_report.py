"""The table of limited memories: the accuracy of the commands alone, and of ideal observers of K frames."""

from itertools import groupby
from typing import Literal

from datagen.dataset.schema import Record
from datagen.language.phrasing import format_count
from datagen.utils.markdown import format_markdown_table

type Sampling = Literal["commands", "even", "first", "last", "change"]

ALL_KINDS = "all"
FRAME_COUNTS = tuple(2**exponent for exponent in range(3, 13))
SAMPLING_LABELS: dict[Sampling, str] = {
    "commands": "commands alone",
    "even": "evenly spaced",
    "first": "first, one per 2 s",
    "last": "last, one per 2 s",
    "change": "greatest change",
}


class LimitedMemoryResult(Record):
    kind: str
    """A kind of row, or `all` for the whole family."""
    sampling: Sampling
    """How the frames are selected. `commands` has the text of every command, and no frame."""
    frames: int
    """K, the maximum number of frames; 0 for `commands`."""
    slots: int
    """The number of slots or objects that were scored."""
    accuracy: float
    chance: float
    gap_closed: float
    """(accuracy - chance) / (1 - chance); 0 if chance is 1."""


class LimitedMemoryTable(Record):
    episodes: int
    """The number of episodes that were measured, which are the first of the dataset."""
    results: list[LimitedMemoryResult]
    """Ordered by kind, then by sampling, then by frames."""

    def format_markdown(self) -> str:
        """Return a caption, and a table with a line per kind and sampling and a column per frame count."""
        lines = []
        for (kind, sampling), group in groupby(self.results, lambda result: (result.kind, result.sampling)):
            results = list(group)
            accuracies = {result.frames: f"{result.accuracy:.0%}" for result in results}
            cells = [accuracies.get(frame_count, "") for frame_count in (0, *FRAME_COUNTS)]
            lines.append([kind, SAMPLING_LABELS[sampling], f"{results[0].slots:,}", f"{results[0].chance:.0%}", *cells])
        header = ["Kind", "Memory", "Count", "Chance", "K=0", *(f"{frame_count:,}" for frame_count in FRAME_COUNTS)]
        caption = (
            f"Limited memories, on {format_count(self.episodes, 'episode')}: the accuracy per slot or object of an "
            "ideal observer, which knows exactly what its K frames show."
        )
        return f"{caption}\n\n{format_markdown_table(header, lines)}"
