"""Selects the frame of `exo_camera_1` that best identifies the room in which an item of furniture stands."""

from collections.abc import Callable, Mapping

import numpy as np
import shapely

from datagen.constants import FPS
from datagen.dataset.key_frames import RoomView
from datagen.dataset.schema import KeyFrame
from datagen.planning.sightings import MIN_SIGHTING_FURNITURE_PX
from datagen.utils.frame_table import FrameArray
from datagen.world.house import House, Room

# The furniture kinds by which a viewer recognises each kind of room.
LANDMARK_KINDS = {
    "kitchen": {"Stove", "Fridge", "KitchenUnit"},
    "living room": {"Sofa", "Television"},
    "bedroom": {"Bed"},
    "bathroom": {"Toilet", "Bathtub"},
    "dining room": {"DiningTable"},
    "laundry room": {"WashingMachine", "Dryer"},
    "study": {"Desk"},
}
FULL_LANDMARK_PX = 40_000  # Of 640 x 480. A larger area makes a landmark no easier to recognise.
FURNITURE_WEIGHT = 2  # Multiplies the score of a frame that also shows the furniture.


def select_room_frame(
    house: House, qpos: FrameArray, view: RoomView, measure_areas: Callable[[np.ndarray], Mapping[str, float]]
) -> KeyFrame:
    """Return the best sampled frame of `qpos` for `view`. `measure_areas` gives each body's pixel count in a state.

    A frame scores the area of its largest landmark, and more if it also shows `view.furniture`. Ties go to the frame
    nearest to `view.frame`. If no landmark is ever clearly visible, the key frame's `body` is None.
    """
    room = house.get_room(house.furniture_by_name[view.furniture].room)
    landmarks = list_landmarks(house, room)
    sampled_frames = np.arange(0, len(qpos), FPS)
    frames_in_room = sampled_frames[shapely.intersects_xy(room.shape, qpos[::FPS, :2])].tolist()
    best_score = 0.0
    best_key_frame = KeyFrame.from_frame(view.frame, None)
    for frame in sorted([view.frame, *frames_in_room], key=lambda frame: abs(frame - view.frame)):
        areas = measure_areas(qpos[frame])
        landmark_px, landmark = max(((areas.get(name, 0.0), name) for name in landmarks), default=(0.0, None))
        score = min(landmark_px, FULL_LANDMARK_PX)
        if areas.get(view.furniture, 0.0) >= MIN_SIGHTING_FURNITURE_PX:
            score *= FURNITURE_WEIGHT
        if landmark_px >= MIN_SIGHTING_FURNITURE_PX and score > best_score:
            best_score = score
            best_key_frame = KeyFrame.from_frame(frame, landmark)
        if best_score == FURNITURE_WEIGHT * FULL_LANDMARK_PX:
            break
    return best_key_frame


def list_landmarks(house: House, room: Room) -> list[str]:
    """Return the bodies that identify the kind of `room`: by `LANDMARK_KINDS`, or else those unique to that kind."""
    kinds_in_other_rooms = {
        furniture.kind for furniture in house.furniture if house.get_room(furniture.room).kind != room.kind
    }
    room_furniture = [furniture for furniture in house.furniture if furniture.room == room.id]
    present_kinds = {furniture.kind for furniture in room_furniture}
    kinds = present_kinds.intersection(LANDMARK_KINDS.get(room.kind, ())) or present_kinds - kinds_in_other_rooms
    return [furniture.name for furniture in room_furniture if furniture.kind in kinds]
