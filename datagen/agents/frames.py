"""The images and clips of a prompt. Frames are lazy, so a request is checked and looked up before any is rendered."""

import hashlib
import io
import threading
import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Self

import numpy as np
from PIL import Image

from datagen.constants import CAMERAS
from datagen.errors import UserError
from datagen.evaluation.history import format_log_timestamp

_JPEG_QUALITY = 90
_CLIP_ENCODER_OPTIONS = {"crf": "18", "preset": "veryfast", "threads": "1"}


@dataclass(eq=False)
class FrameCache:
    """A source of the images of `camera`. It keeps in memory each JPEG that has been requested."""

    cache_key: str  # Equal only for sources of identical images.
    read_frames: Callable[[Sequence[int]], Iterable[np.ndarray]]
    max_size_px: int
    camera: str = CAMERAS[0]
    _jpegs: dict[int, bytes] = field(default_factory=dict, init=False)
    _lock: threading.Lock = field(default_factory=threading.Lock, init=False)

    def __deepcopy__(self, _: object) -> Self:
        return self

    def get_pixels(self, frame_index: int) -> np.ndarray:
        return next(iter(self.read_frames([frame_index])))

    def get_jpeg(self, frame_index: int) -> bytes:
        with self._lock:
            if frame_index not in self._jpegs:
                self._jpegs[frame_index] = encode_jpeg(self.get_pixels(frame_index), self.max_size_px)
            return self._jpegs[frame_index]


class Frame:
    """The image of `camera` at frame index `number`. It can be put directly into a prompt or a memory.

    It is not a dataclass, because `dataclasses.replace` would give a strategy the pixels of any frame index.
    """

    __slots__ = ("_cache", "_number")

    def __init__(self, number: int, cache: FrameCache) -> None:
        self._number = number
        self._cache = cache

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Frame) and (self._number, self._cache) == (other._number, other._cache)

    def __hash__(self) -> int:
        return hash((self._number, self._cache))

    def __repr__(self) -> str:
        return f"Frame(number={self.number}, camera={self.camera!r})"

    @property
    def number(self) -> int:
        return self._number

    @property
    def camera(self) -> str:
        return self._cache.camera

    @property
    def time(self) -> str:
        """The frame's timestamp, as mm:ss."""
        return format_log_timestamp(self.number)

    def pixels(self) -> np.ndarray:
        """Return the image as a uint8 RGB array of shape (height, width, 3)."""
        return self._cache.get_pixels(self.number)

    @property
    def jpeg(self) -> bytes:
        """The image as it is sent to the model."""
        return self._cache.get_jpeg(self.number)


@dataclass(frozen=True)
class VideoClip:
    """`frames` of one camera, which are sent as one video that plays at `fps`. Each counts as an image."""

    frames: tuple[Frame, ...]
    fps: float

    def encode_mp4(self) -> bytes:
        import av

        images = [decode_jpeg(frame.jpeg) for frame in self.frames]
        buffer = io.BytesIO()
        with av.open(buffer, "w", format="mp4") as container:
            rate = Fraction(self.fps).limit_denominator(10_000)
            stream = container.add_stream("libx264", rate=rate, options=_CLIP_ENCODER_OPTIONS)
            stream.cctx.width, stream.cctx.height = (side + side % 2 for side in images[0].size)
            stream.cctx.pix_fmt = "yuv420p"  # It needs even sizes.
            for image in images:
                container.mux(stream.encode(av.VideoFrame.from_ndarray(np.asarray(image), "rgb24")))
            container.mux(stream.encode())
        return buffer.getvalue()


@dataclass(frozen=True)
class CreatedImage:
    """An image that a strategy created, such as a crop."""

    jpeg: bytes = field(repr=False)

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.jpeg).hexdigest()[:32]


type PromptPart = str | Frame | VideoClip | CreatedImage
type StrategyPart = PromptPart | np.ndarray | Image.Image
"""What a strategy may put into a memory or a prompt. `convert_parts` makes a `PromptPart` of it."""


def convert_parts(parts: Iterable[object], max_size_px: int) -> list[PromptPart]:
    """Return `parts` with each array or Pillow image encoded now, so that later changes to it have no effect."""
    return [_convert_part(part, max_size_px) for part in parts]


def _convert_part(part: object, max_size_px: int) -> PromptPart:
    if isinstance(part, str | Frame | VideoClip | CreatedImage):
        return part
    if isinstance(part, Image.Image):
        part = np.asarray(part.convert("RGB"))
    if not isinstance(part, np.ndarray):
        raise UserError(
            f"a strategy gave a part of type {type(part).__name__}; expected str, Frame, VideoClip, a NumPy array or "
            "a Pillow image"
        )
    if part.dtype != np.uint8 or part.ndim != 3 or part.shape[2] != 3 or not part.size:
        raise UserError(
            f"a strategy gave an image with dtype={part.dtype} and shape={part.shape}; expected a non-empty uint8 RGB "
            "array of shape (height, width, 3)"
        )
    return CreatedImage(encode_jpeg(part, max_size_px))


def list_images(parts: Iterable[PromptPart]) -> list[Frame | CreatedImage]:
    """Return the images of `parts` in order, with one item for each frame of a clip."""
    images: list[Frame | CreatedImage] = []
    for part in parts:
        if isinstance(part, VideoClip):
            images += part.frames
        elif not isinstance(part, str):
            images.append(part)
    return images


def list_frames(parts: Iterable[PromptPart]) -> list[Frame]:
    return [image for image in list_images(parts) if isinstance(image, Frame)]


def encode_jpeg(pixels: np.ndarray, max_size_px: int) -> bytes:
    image = Image.fromarray(pixels)
    image.thumbnail((max_size_px, max_size_px))
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=_JPEG_QUALITY)
    return buffer.getvalue()


def decode_jpeg(jpeg: bytes) -> Image.Image:
    return Image.open(io.BytesIO(jpeg)).convert("RGB")


def create_frame_from_array(frame_index: int, pixels: np.ndarray, max_size_px: int, camera: str) -> Frame:
    """Return a frame for `pixels`, an image that is not in the dataset, such as an observation of a rollout."""
    compressed = zlib.compress(pixels.tobytes(), 1)
    shape = pixels.shape
    cache_key = f"{hashlib.sha256(pixels.tobytes()).hexdigest()} {max_size_px}"

    def decompress_frames(_: Sequence[int]) -> list[np.ndarray]:
        return [np.frombuffer(zlib.decompress(compressed), np.uint8).reshape(shape).copy()]

    return Frame(frame_index, FrameCache(cache_key, decompress_frames, max_size_px, camera))
