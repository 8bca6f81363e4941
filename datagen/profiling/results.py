"""The results of `datagen bench` and their text tables. Field names are the keys of `--json`."""

import platform
import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path

from datagen.utils.runtime import count_usable_cores


@dataclass
class Measurement:
    """A measured `value`, labeled `what`, with optional target bounds."""

    what: str
    value: float
    unit: str
    at_least: float | None = None
    at_most: float | None = None
    met: bool | None = field(init=False)  # None if neither bound is set.

    def __post_init__(self) -> None:
        comparisons = [self.value >= self.at_least] if self.at_least is not None else []
        comparisons += [self.value <= self.at_most] if self.at_most is not None else []
        self.met = all(comparisons) if comparisons else None

    def format_line(self) -> str:
        goal = ""
        if self.at_least:
            goal = f"at least {self.at_least:g}"
        elif self.at_most:
            goal = f"at most {self.at_most:g}"
        verdict = {True: "met", False: "MISSED", None: ""}[self.met]
        return f"{self.what:<66}{self.value:>9.2f} {self.unit:<7}{goal:<14}{verdict}".rstrip()


@dataclass
class CommandTiming:
    """Wall time of a command or API call, on a small input and on one ten times as large."""

    what: str
    small: str
    small_s: float
    large: str = ""
    large_s: float | None = None

    def format_line(self) -> str:
        large_columns = "" if self.large_s is None else f"{self.large:>16}{self.large_s:>9.3f} s"
        return f"{self.what:<48}{self.small:>16}{self.small_s:>9.3f} s{large_columns}"


type ProfileEntry = Measurement | CommandTiming | str  # A string is a note on a skipped or failed measurement.


@dataclass
class ProfileReport:
    hardware: str
    seed: int
    figures: list[Measurement] = field(default_factory=list)
    timings: list[CommandTiming] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def add_entries(self, entries: Iterable[ProfileEntry]) -> None:
        for entry in entries:
            print(entry if isinstance(entry, str) else entry.format_line(), file=sys.stderr, flush=True)
            match entry:
                case Measurement():
                    self.figures.append(entry)
                case CommandTiming():
                    self.timings.append(entry)
                case str():
                    self.notes.append(entry)

    def format_text(self) -> str:
        tables = ([row.format_line() for row in rows] for rows in (self.figures, self.timings))
        blocks = [[f"{self.hardware}; seed {self.seed}"], *tables, self.notes]
        return "\n\n".join("\n".join(block) for block in blocks if block)


def describe_hardware() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    model_match = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    processor = model_match[1] if model_match else platform.processor() or platform.machine()
    software = f"Python {platform.python_version()}, MuJoCo {version('mujoco')}"
    return f"{processor}, {count_usable_cores()} usable cores, {software}"
