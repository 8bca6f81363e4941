"""The view model of a solver's answer to a row, with thumbnails of the images that the model was sent.

A card shows an excerpt, so that the size of an episode's page does not depend on the length of replies and memories.
"""

import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from datagen.agents.records import StoredFrame, StoredImage, list_stored_images
from datagen.dataset.parsing import CorruptFileError
from datagen.dataset.schema import Row
from datagen.evaluation.dataset_index import DatasetIndex
from datagen.evaluation.views import MemoryView, create_view, get_evenly_spaced_indices
from datagen.inspector.solver_outputs import ModelAnswer, compute_file_stem

logger = logging.getLogger(__name__)

THUMBNAIL_DIRECTORY = "thumbnails"
THUMBNAIL_NAME = re.compile(r"[0-9a-f]{16}\.jpg")
_THUMBNAIL_SIZE_PX = 320
_MAX_THUMBNAILS = 64  # For one answer. Further images are listed by their time.
_EXCERPT_LENGTH = 800  # In characters, of the reasoning, of a reply and of the memory.
_EXCERPT_PART_COUNT = 32
_EXCERPT_REPLY_COUNT = 2


class MemoryImage(NamedTuple):
    frame: int | None  # None for an image that the strategy created.
    caption: str
    thumbnail: str | None  # Relative to the site's directory.


class AnswerView(NamedTuple):
    output: ModelAnswer
    reasoning: str
    replies: list[str]
    memory: list[str | MemoryImage]
    query_thumbnail: str | None
    is_excerpt: bool = False

    def create_excerpt(self) -> AnswerView:
        """Return the start of each text, with `is_excerpt` set if anything is left out."""
        memory: list[str | MemoryImage] = []
        remaining_length = _EXCERPT_LENGTH
        for part in self.memory[:_EXCERPT_PART_COUNT]:
            if not isinstance(part, str):
                memory.append(part)
            elif remaining_length > 0:
                memory.append(_shorten_text(part, remaining_length))
                remaining_length -= len(part)
        replies = [_shorten_text(reply, _EXCERPT_LENGTH) for reply in self.replies[:_EXCERPT_REPLY_COUNT]]
        excerpt = self._replace(
            reasoning=_shorten_text(self.reasoning, _EXCERPT_LENGTH), replies=replies, memory=memory
        )
        return excerpt._replace(is_excerpt=excerpt != self)


def _shorten_text(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[:length]}…"


class AnswerViewBuilder:
    """Builds `AnswerView`s for the dataset at `root`, and writes their thumbnails under `site_directory`."""

    def __init__(self, root: Path, site_directory: Path) -> None:
        self._index = DatasetIndex(root)
        self._site_directory = site_directory

    def build_view(self, row: Row, output: ModelAnswer) -> AnswerView:
        """Return the view of `output`, an answer to `row` or to one of its ablations."""
        record = output.record
        images = list_stored_images(record.memory)
        shown_images = [images[index] for index in get_evenly_spaced_indices(len(images), _MAX_THUMBNAILS)]
        thumbnails: dict[StoredFrame | StoredImage, str] = {}
        query_thumbnail = None
        if output.run.record:
            try:
                view = create_view(self._index, row, memory=True)
                assert isinstance(view, MemoryView)
                thumbnails.update(self._write_frames(row, view, shown_images))
                query_thumbnail = self._write_query_image(row, view, output.run.record.method.camera)
            except CorruptFileError as error:
                logger.warning("no images for %s: %s", row.query_id, error)
            thumbnails.update(self._write_created_images(output.run.path, shown_images))
        memory: list[str | MemoryImage] = []
        for part in record.memory:
            if isinstance(part, str):
                memory.append(part)
            for image in list_stored_images([part]):
                frame, caption = (image.frame, image.camera) if isinstance(image, StoredFrame) else (None, "created")
                memory.append(MemoryImage(frame, caption, thumbnails.get(image)))
        return AnswerView(output, record.reasoning or "", record.replies, memory, query_thumbnail)

    def _write_frames(
        self, row: Row, view: MemoryView, images: Iterable[StoredFrame | StoredImage]
    ) -> Iterator[tuple[StoredFrame, str]]:
        """Yield the thumbnail of each frame in `images`. One after the cut is of a rollout, which is not stored."""
        paths = {
            image: _get_thumbnail_path(row.context, image.camera, image.frame)
            for image in images
            if isinstance(image, StoredFrame) and 0 <= image.frame < view.n_frames
        }
        missing_by_camera = defaultdict(list)
        for image, path in paths.items():
            if not (self._site_directory / path).exists():
                missing_by_camera[image.camera].append(image)
        for camera, missing in missing_by_camera.items():
            for image, pixels in zip(missing, view.frames([image.frame for image in missing], camera), strict=True):
                self._save_thumbnail(Image.fromarray(pixels), paths[image])
        yield from paths.items()

    def _write_query_image(self, row: Row, view: MemoryView, camera: str) -> str:
        path = _get_thumbnail_path(row.context, camera, row.start_state)
        if not (self._site_directory / path).exists():
            self._save_thumbnail(Image.fromarray(view.picture(camera)), path)
        return path

    def _write_created_images(
        self, run_directory: Path, images: Sequence[StoredFrame | StoredImage]
    ) -> Iterator[tuple[StoredImage, str]]:
        for image in images:
            if isinstance(image, StoredImage):
                file = (run_directory / image.file).resolve()
                # A run may come from someone else, so it cannot name a file outside its directory.
                if file.is_relative_to(run_directory.resolve()):
                    path = _get_thumbnail_path(file)
                    try:
                        with Image.open(file, formats=["JPEG"]) as stored_image:
                            thumbnail = stored_image.convert("RGB")
                    except OSError as error:
                        logger.warning("%s cannot be shown: %s", file, error)
                        continue
                    self._save_thumbnail(thumbnail, path)
                    yield image, path

    def _save_thumbnail(self, image: Image.Image, path: str) -> None:
        (self._site_directory / THUMBNAIL_DIRECTORY).mkdir(exist_ok=True)
        image.thumbnail((_THUMBNAIL_SIZE_PX, _THUMBNAIL_SIZE_PX))
        image.save(self._site_directory / path, "JPEG", quality=80)


def _get_thumbnail_path(*identity: object) -> str:
    return f"{THUMBNAIL_DIRECTORY}/{compute_file_stem(*identity)}.jpg"
