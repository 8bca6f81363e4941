"""The key frames of find and restore rows identify the room of each answer."""

import numpy as np

from datagen.api import Benchmark
from datagen.dataset.key_frames import RoomView
from datagen.dataset.reader import Dataset
from datagen.planning.sightings import MIN_SIGHTING_FURNITURE_PX
from datagen.render.visibility.room_views import select_room_frame
from datagen.render.visibility.scene_query import RasterSceneQuery
from datagen.sim.scene import Scene

ROOM_KIND_BY_LANDMARK = {
    "Bed": "bedroom",
    "Sofa": "living room",
    "Television": "living room",
    "Stove": "kitchen",
    "Fridge": "kitchen",
    "KitchenUnit": "kitchen",
    "DiningTable": "dining room",
    "Desk": "study",
}


def test_key_frames_show_answers_and_room_landmarks(rearrange_root):
    (reader,) = Dataset.open(rearrange_root).list_episode_readers("rearrange")
    house = reader.load_house()
    qpos = reader.load_trajectory_array("qpos")
    scene_query = RasterSceneQuery(Scene.load(reader.directory, house))
    rows = Benchmark(rearrange_root).rows()
    assert {row.family for row in rows} == {"find", "restore"}
    for row in rows:
        shown_furniture = [
            house.furniture_by_name[key.body]
            for key in row.key_frames
            if key.body in house.furniture_by_name
            and scene_query.compute_pixel_areas(qpos[key.frame], key.camera)[key.body] >= MIN_SIGHTING_FURNITURE_PX
        ]
        shown_rooms = {(furniture.room, ROOM_KIND_BY_LANDMARK[furniture.kind]) for furniture in shown_furniture}
        answer_rooms = [house.get_room(house.furniture_by_name[answer.surface_id].room) for answer in row.answers]
        assert shown_rooms == {(room.id, room.kind) for room in answer_rooms}
        assert {answer.obj for answer in row.answers} <= {key.body for key in row.key_frames}


def test_room_without_visible_landmark_gets_key_frame_without_body(rearrange_root):
    (reader,) = Dataset.open(rearrange_root).list_episode_readers("rearrange")
    house = reader.load_house()
    key_frame = select_room_frame(house, np.zeros((100, 3)), RoomView(house.furniture[0].name, 40), lambda _: {})
    assert (key_frame.frame, key_frame.body) == (40, None)
