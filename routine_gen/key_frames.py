"""Target answers and key frames of routine rows: the frames that show where each rule's latest evidence is stored."""

from collections.abc import Iterator

from datagen.dataset.key_frames import KeyFrameSpec, VisibilitySpec
from datagen.planning.sightings import SIGHTING_STRIDE_FRAMES
from datagen.world.catalog import OBJECTS
from datagen.world.house import House
from routine_gen.schema import RoutineRow, RoutineSubtasks
from routine_gen.scoring import RoutineAnswer

_MAX_KEY_FRAMES_PER_RULE = 3


def get_target_answer(row: RoutineRow) -> RoutineAnswer:
    return RoutineAnswer.from_placements({OBJECTS[item.category].noun: item.receptacle for item in row.holdout})


def get_key_frame_specs(row: RoutineRow, subtasks: RoutineSubtasks, house: House) -> Iterator[KeyFrameSpec]:
    """Yield key frames for every rule of `row`, since selecting the applicable rule is part of the question."""
    for rule in row.rule:
        latest_by_object = {item.obj: item for item in row.evidence if item.object_class == rule.object_class}
        for evidence in list(latest_by_object.values())[:_MAX_KEY_FRAMES_PER_RULE]:
            segments = [
                segment
                for segment in subtasks.segments
                if evidence.start_frame <= segment.start_frame <= evidence.end_frame
            ]
            if place_segments := [segment for segment in segments if segment.skill == "place"]:
                yield place_segments[-1]
                continue
            candidate_frames: list[int] = []
            for segment in segments:
                if segment.skill == "look":
                    candidate_frames += range(segment.end_frame, segment.start_frame, -SIGHTING_STRIDE_FRAMES)
            yield VisibilitySpec([evidence.obj], candidate_frames)
