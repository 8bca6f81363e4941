"""A request to the model, and the size of its prompt."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from datagen.agents.frames import CreatedImage, Frame, PromptPart, VideoClip, list_images
from datagen.agents.prompts import ChatTurn
from datagen.agents.records import IMAGES_DIRECTORY, StoredClip, StoredFrame, StoredImage, StoredPart
from datagen.constants import CAMERAS

CHARACTERS_PER_TOKEN = 4
_PATCH_SIZE_PX = 28  # Many vision models produce one token for each square patch of this size.
_FRAME_WIDTH_PX = 640
_FRAME_ASPECT_RATIO = 3 / 4


class PromptSize(NamedTuple):
    image_count: int
    character_count: int

    def estimate_tokens(self, max_image_size_px: int) -> int:
        """Return a typical token count, for images whose longer side is at most `max_image_size_px`."""
        patches_per_row = min(max_image_size_px, _FRAME_WIDTH_PX) / _PATCH_SIZE_PX
        tokens_per_image = math.ceil(patches_per_row**2 * _FRAME_ASPECT_RATIO)
        return self.character_count // CHARACTERS_PER_TOKEN + self.image_count * tokens_per_image


class ModelRequest(NamedTuple):
    subject_id: str  # The id of the row, or of the episode that is being streamed.
    cache_scope: str  # Distinguishes episodes and repeats in the cache key.
    turns: Sequence[ChatTurn]
    schema: dict[str, Any] | None = None
    dry_run_reply: str = ""  # The placeholder reply of a dry run.

    @property
    def parts(self) -> list[PromptPart]:
        return [part for turn in self.turns for part in turn.parts]

    @property
    def prompt_size(self) -> PromptSize:
        character_count = sum(len(part) for part in self.parts if isinstance(part, str))
        return PromptSize(len(list_images(self.parts)), character_count)


def serialize_parts(parts: Sequence[PromptPart]) -> list[StoredPart]:
    """Return `parts` as they are stored: text unchanged, and references in place of images."""
    return list(map(_serialize_part, parts))


def _serialize_part(part: PromptPart) -> StoredPart:
    match part:
        case Frame():
            return part.number if part.camera == CAMERAS[0] else StoredFrame(camera=part.camera, frame=part.number)
        case VideoClip():
            frame_indices = tuple(frame.number for frame in part.frames)
            return StoredClip(camera=part.frames[0].camera, frames=frame_indices, fps=part.fps)
        case CreatedImage():
            return StoredImage(file=get_image_path(part))
    return part


def get_image_path(image: CreatedImage) -> str:
    """Return the path of `image` in a run directory."""
    return f"{IMAGES_DIRECTORY}/{image.digest}.jpg"


def get_part_identity(part: PromptPart) -> object:
    """Return a JSON value that identifies `part` in the response cache key, without rendering it."""
    match part:
        case Frame():
            return part._cache.cache_key, part.number
        case VideoClip():
            return {"clip": list(map(get_part_identity, part.frames)), "fps": part.fps}
        case CreatedImage():
            return {"image": part.digest}
    return part
