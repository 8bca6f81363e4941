"""The ideal observer of a slot: it counts the units that its frames show, directly or as changes of a heap."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from datagen.core.ideal_observer import FrameContents, IdealObserver
from datagen.dataset.labels import Subtask
from resume_gen.config import ResumeConfig
from resume_gen.schema import ResumeRow, ResumeSubtasks, Slot, TaskEntry, is_stint_start
from resume_gen.scoring import compute_slot_chance
from resume_gen.spare_objects import get_spare_count_range


class _Heap(NamedTuple):
    """The task's objects on its source or its destination."""

    is_fully_visible: np.ndarray  # By sample.
    transfer_counts: np.ndarray  # By sample: how many objects have left the source, or reached the destination.
    consistent_done_counts: set[int]  # The values of m under which the heap could have had its initial size.


class SlotObserver(IdealObserver):
    """Guesses m for `slot`. Each stint finishes a unit, so one in which the observer saw none still counts one."""

    def __init__(
        self, row: ResumeRow, slot: Slot, subtasks: ResumeSubtasks, config: ResumeConfig, contents: FrameContents
    ) -> None:
        self.kind = row.kind
        self.chance = compute_slot_chance(row, slot)
        self._slot = slot
        task = subtasks.get_task(slot.task_id)
        units = [unit for unit in subtasks.subtasks if unit.task_id == slot.task_id][: slot.m]
        stint_frames = [command.frame for command in row.commands if is_stint_start(command, slot.task_id)]
        self._stint_count = len(stint_frames)
        self._unit_stints = np.searchsorted(stint_frames, [unit.start_frame for unit in units], side="right") - 1
        self._shown_units = np.full(len(contents.frames), -1)
        for index, unit in enumerate(units):
            self._shown_units[_get_unit_mask(task, unit, index, contents)] = index
        self._heaps = list(_iter_heaps(task, slot, units, config, contents))

    def score_commands(self) -> Sequence[float]:
        return [self._stint_count == self._slot.m]

    def score_frames(self, samples: np.ndarray) -> Sequence[float]:
        """Score three guesses: the units counted, one more, and the fewest that explain the heaps' initial sizes."""
        is_counted = np.zeros(self._slot.m, bool)
        shown_units = self._shown_units[samples]
        is_counted[shown_units[shown_units >= 0]] = True
        candidates = set(range(self._slot.n))
        for heap in self._heaps:
            transfer_counts = heap.transfer_counts[samples[heap.is_fully_visible[samples]]]
            if len(transfer_counts):
                is_counted[transfer_counts[0] : transfer_counts[-1]] = True
                if is_counted[: transfer_counts[0]].all():
                    candidates &= heap.consistent_done_counts
        stint_counts = np.bincount(self._unit_stints[is_counted], minlength=self._stint_count)
        count = int(np.maximum(stint_counts, 1).sum())
        explaining_count = min((m for m in candidates if m >= count), default=count)
        return [guess == self._slot.m for guess in (count, min(count + 1, self._slot.n - 1), explaining_count)]


def create_slot_observers(
    row: ResumeRow, subtasks: ResumeSubtasks, config: ResumeConfig, contents: FrameContents
) -> list[SlotObserver]:
    """Return an observer for each slot of `row`, except controls and slots whose n is not stated."""
    main_slots = [slot for slot in row.pending if slot.axes["group"] == "main"]
    return [SlotObserver(row, slot, subtasks, config, contents) for slot in main_slots]


def _get_unit_mask(task: TaskEntry, unit: Subtask, index: int, contents: FrameContents) -> np.ndarray:
    """Return the samples that show `unit`: its object in the gripper, its room, or the arm at its button."""
    is_during_unit = contents.get_interval_mask(unit.start_frame, unit.end_frame)
    if task.rooms:
        return is_during_unit & (contents.rooms == task.rooms[index])
    if task.actors:
        return is_during_unit & contents.get_visibly_held_mask(str(unit.obj))
    segment = (unit.manipulation_segments or unit.segments)[-1]
    return contents.get_interval_mask(segment.start_frame, segment.end_frame)


def _iter_heaps(
    task: TaskEntry, slot: Slot, units: Sequence[Subtask], config: ResumeConfig, contents: FrameContents
) -> Iterator[_Heap]:
    if not (task.actors and task.src_surface and task.destination):
        return
    for furniture, is_source in ((task.src_surface, True), (task.destination, False)):
        is_present = {actor: contents.get_support_mask(actor, furniture) for actor in task.actors}
        is_hidden = [is_present[actor] & ~contents.is_visible[actor] for actor in task.actors]
        is_any_present = np.any(list(is_present.values()), axis=0)
        is_fully_visible = ~np.any(is_hidden, axis=0) & (is_any_present | contents.is_visible[furniture])
        transfer_counts = np.sum([is_present[str(unit.obj)] != is_source for unit in units], axis=0)
        setting, spare_count = (config.k_src, task.k_src) if is_source else (config.k_dst, task.k_dst)
        consistent_done_counts = {
            m
            for m in range(slot.n)
            if spare_count in get_spare_count_range(setting, slot.n, slot.n - m if is_source else m)
        }
        yield _Heap(is_fully_visible, transfer_counts, consistent_done_counts)
