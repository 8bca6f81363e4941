"""Requests for key frames: the frames from which a row's answer can be told."""

from collections.abc import Sequence
from typing import NamedTuple

from datagen.dataset.labels import SegmentEntry


class VisibilitySpec(NamedTuple):
    """Requests a key frame, among `candidate_frames`, in which any of `bodies` is visible."""

    bodies: Sequence[str]
    candidate_frames: Sequence[int]  # In order of preference.
    allow_empty_room: bool = False  # Accept a frame that shows only the room, because the room is the evidence.


class RoomView(NamedTuple):
    """Requests a key frame that identifies the room of `furniture`, where the robot is at or near `frame`."""

    furniture: str
    frame: int


# A manipulation segment requests the frame of its grasp, release, press, opening or closing.
KeyFrameSpec = VisibilitySpec | RoomView | SegmentEntry
