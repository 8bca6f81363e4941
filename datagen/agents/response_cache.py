"""The stored replies of one run directory, and the log of the requests that produced none."""

import json
import threading
from collections.abc import Callable, Iterable
from pathlib import Path

from pydantic import BaseModel

from datagen.agents.frames import CreatedImage, PromptPart
from datagen.agents.records import UNSCORED_FILE, CachedResponse, UnscoredRequest, Usage
from datagen.agents.request import get_image_path
from datagen.dataset.parsing import read_json_lines
from datagen.utils.files import open_atomic


class ResponseCache:
    """An append-only cache, by request key. Prompts stay on disk, and a line that a kill left partial is skipped."""

    def __init__(self, path: Path) -> None:
        self.directory = path.parent
        self._path = path
        self._lock = threading.Lock()
        self.responses_by_key: dict[str, CachedResponse] = {}
        self.earlier_usage = Usage()  # Everything that earlier runs were billed.
        for response in _read_valid_lines(path, CachedResponse.model_validate_json):
            self.earlier_usage += response.usage
            if not _is_withheld_reply(response):
                self.responses_by_key[response.key] = response.model_copy(update={"prompt": []})
        for request in _read_valid_lines(self.directory / UNSCORED_FILE, UnscoredRequest.model_validate_json):
            self.earlier_usage += request.usage
        self._earlier_keys = set(self.responses_by_key)
        # The remaining attributes describe this run only.
        self.sent_usage = Usage()
        self.used_responses: dict[str, CachedResponse] = {}
        self.failures: list[UnscoredRequest] = []

    @property
    def reused_response_count(self) -> int:
        return len(self.used_responses.keys() & self._earlier_keys)

    @property
    def unverified_response_count(self) -> int:
        """The number of used replies that record no server."""
        return sum(response.server is None for response in self.used_responses.values())

    def get_notes(self) -> list[str]:
        """Return what a report must state about the replies that this run used."""
        replies = list(self.used_responses.values())
        notes = []
        if self.unverified_response_count:
            notes.append("Some replies are unverified: they were stored by version 0.2.0, which recorded no server.")
        for name in sorted({name for reply in replies for name in reply.omitted_parameters}):
            notes.append(f"The server does not support the requested {name}, so requests were sent without it.")
        if not all(reply.is_length_checked for reply in replies):
            notes.append("The server reports no usable token counts, so a truncated prompt could not be detected.")
        return notes

    def use_response(self, key: str) -> CachedResponse | None:
        """Return the reply stored under `key`, if there is one, and count it as used."""
        response = self.responses_by_key.get(key)
        if response:
            self.used_responses[key] = response
        return response

    def add_response(self, response: CachedResponse) -> None:
        """Store the new reply `response`, and count it as used."""
        self._append_line(self._path, response)
        self.responses_by_key[response.key] = response.model_copy(update={"prompt": []})
        self.use_response(response.key)

    def save_images(self, parts: Iterable[PromptPart]) -> None:
        """Write the images in `parts` that a strategy created, which the dataset cannot reproduce."""
        for image in (part for part in parts if isinstance(part, CreatedImage)):
            path = self.directory / get_image_path(image)
            with self._lock:
                if not path.exists():
                    path.parent.mkdir(exist_ok=True)
                    with open_atomic(path) as file:
                        file.write(image.jpeg)

    def add_usage(self, usage: Usage) -> None:
        with self._lock:
            self.sent_usage += usage

    def log_unscored(self, request: UnscoredRequest) -> None:
        """Append `request` to the log, so that later runs count its cost too."""
        self._append_line(self.directory / UNSCORED_FILE, request)

    def _append_line(self, path: Path, record: BaseModel) -> None:
        # json.dumps writes ASCII, so a partial line never ends inside a character.
        line = json.dumps(record.model_dump(exclude_defaults=True)).encode() + b"\n"
        with self._lock, path.open("a+b") as file:
            file.seek(max(0, file.tell() - 1))
            has_partial_line = file.read(1) not in (b"", b"\n")
            file.write(b"\n" + line if has_partial_line else line)


def _read_valid_lines[T](path: Path, parse: Callable[[str], T]) -> Iterable[T]:
    return read_json_lines(path, parse, lambda _: None) if path.exists() else ()


def _is_withheld_reply(response: CachedResponse) -> bool:
    """Version 0.2.0 stored a filtered reply as an empty one. It must be requested again."""
    return response.server is None and not (response.reply or response.reasoning or response.cut_off)
