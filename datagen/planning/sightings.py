"""Records of what the robot's camera showed, and when."""

from typing import Literal, NamedTuple

from datagen.constants import CAMERAS
from datagen.world.house import House

SIGHTING_CAMERA = CAMERAS[0]
SIGHTING_STRIDE_FRAMES = 12  # interval between rendered frames; three consecutive ones span a second
MIN_SIGHTING_OBJECT_PX = 150  # at 640 x 480: an apple 1.5 m away, 14 pixels across
MIN_SIGHTING_FURNITURE_PX = 3000


class Sighting(NamedTuple):
    """An interval of at least a second in which `exo_camera_1` clearly shows furniture or a stationary object."""

    body: str
    first_frame: int  # The interval includes both ends.
    last_frame: int
    best_frame: int  # the frame in which the body covers the most pixels
    pixel_count: int  # at `best_frame`, accurate to 10%
    relation: Literal["on", "in"] | None = None  # None for furniture
    support: str | None = None


def is_clearly_visible(house: House, body: str, pixels: float) -> bool:
    return pixels >= (MIN_SIGHTING_OBJECT_PX if body in house.objects_by_name else MIN_SIGHTING_FURNITURE_PX)
