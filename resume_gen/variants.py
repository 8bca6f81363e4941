"""Schedule variants: the orders in which stints of tasks and errands follow each other."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar, Self

FREE_VARIANT = "free"
LIFELONG_VARIANT = "lifelong"
MAX_PENDING_TASKS = 4
_MIN_LIFELONG_ROWS = 8
_INTERRUPTIONS_PER_LIFELONG_ROW = 4


@dataclass(frozen=True)
class ScheduleVariant:
    """A sequence of blocks. A block is one stint of a task ("T1") or an errand ("E1").

    A task is finished if no errand follows its last stint.
    """

    has_rows_after_units: ClassVar[bool] = True  # Otherwise every row follows an errand.

    block_ids: tuple[str, ...]
    is_free: bool = False  # An errand follows every stint, and the last stint of any task may have finished it.

    @classmethod
    def create_free(cls, stint_task_ids: Iterable[str]) -> Self:
        """Return a free variant with an errand after each stint in `stint_task_ids`."""
        block_ids: list[str] = []
        for number, task_id in enumerate(stint_task_ids, 1):
            block_ids += [task_id, f"E{number}"]
        return cls(tuple(block_ids), is_free=True)

    @property
    def task_ids(self) -> list[str]:
        return sorted(
            {block_id for block_id in self.block_ids if block_id.startswith("T")},
            key=lambda task_id: (len(task_id), task_id),
        )

    @property
    def errand_ids(self) -> list[str]:
        return [block_id for block_id in self.block_ids if block_id.startswith("E")]

    @property
    def unfinished_task_ids(self) -> list[str]:
        """The tasks that the block order alone shows to be unfinished."""
        if self.is_free:
            return []
        return [task_id for task_id in self.task_ids if self.is_interrupted(self.get_last_block_index(task_id))]

    @property
    def queried_block_indices(self) -> list[int]:
        """The indices of the stints that a row follows.

        Object counts can be balanced for only one value of m per task, so only a task's last stint is queried.
        """
        if self.is_free:
            return [len(self.block_ids) - 2]
        return [self.get_last_block_index(task_id) for task_id in self.unfinished_task_ids]

    def get_last_block_index(self, task_id: str) -> int:
        return max(index for index, block_id in enumerate(self.block_ids) if block_id == task_id)

    def is_interrupted(self, index: int) -> bool:
        """Return whether an errand directly follows the block at `index`."""
        return any(block_id.startswith("E") for block_id in self.block_ids[index + 1 : index + 2])

    def get_interrupted_task_id(self, errand_id: str) -> str:
        return self.block_ids[self.block_ids.index(errand_id) - 1]

    def count_interruptions(self, task_id: str) -> int:
        """Count the interrupted stints of `task_id`. For an unfinished task, these are all of its stints."""
        return sum(block_id == task_id and self.is_interrupted(index) for index, block_id in enumerate(self.block_ids))

    def get_max_stint_units(self, task_id: str, n: int) -> int:
        """Return the maximum unit count of one stint of `task_id`, given that every other stint has at least one."""
        return n - (task_id in self.unfinished_task_ids) - (self.block_ids.count(task_id) - 1)


class LifelongVariant(ScheduleVariant):
    """Every task is interrupted once, and its second stint, if any, finishes it. So it is pending with only one m."""

    has_rows_after_units = False  # The last frames of a row would show a whole stint.

    @classmethod
    def from_stints(cls, stint_task_ids: Iterable[str]) -> Self:
        """Return the variant with an errand after the first stint of each task in `stint_task_ids`."""
        block_ids: list[str] = []
        started_ids: set[str] = set()
        for task_id in stint_task_ids:
            block_ids.append(task_id)
            if task_id not in started_ids:
                started_ids.add(task_id)
                block_ids.append(f"E{len(started_ids)}")
        return cls(tuple(block_ids))

    @property
    def queried_block_indices(self) -> list[int]:
        """The indices of evenly spaced interrupted stints, including the last."""
        indices = [index for index in range(len(self.block_ids)) if self.is_interrupted(index)]
        row_count = min(len(indices), max(_MIN_LIFELONG_ROWS, len(indices) // _INTERRUPTIONS_PER_LIFELONG_ROW))
        return [indices[number * len(indices) // row_count - 1] for number in range(1, row_count + 1)]


VARIANTS = {
    "A": ScheduleVariant(("T1", "E1", "T2", "E2")),
    "B": ScheduleVariant(("T1", "E1", "T1", "E2", "T2", "E3")),
    "C": ScheduleVariant(("T1", "E1", "T1", "T2", "E2")),
}
