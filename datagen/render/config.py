"""Rendering options. This module imports no renderer, so it loads quickly."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field, field_validator

from datagen.constants import CAMERAS

RendererName = Literal["raster", "opengl"]
MAX_SIDE_PX = 4096
ImageSide = Annotated[int, Field(ge=16, le=MAX_SIDE_PX, multiple_of=2)]  # 4:2:0 chroma needs even sizes.


class RenderConfig(BaseModel, frozen=True, extra="forbid"):
    renderer: RendererName = "raster"
    cameras: tuple[str, ...] = Field(default=CAMERAS, min_length=1)
    width: ImageSide = 640
    height: ImageSide = 480
    depth: bool = False
    masks: bool = False

    @field_validator("cameras")
    @classmethod
    def _validate_and_sort_cameras(cls, cameras: tuple[str, ...]) -> tuple[str, ...]:
        if unknown := [camera for camera in cameras if camera not in CAMERAS]:
            raise ValueError(f"there is no camera {unknown[0]!r}; choose from {', '.join(CAMERAS)}")
        return tuple(camera for camera in CAMERAS if camera in cameras)
