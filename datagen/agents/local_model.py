"""A Python callable in place of a chat server."""

import inspect
import uuid
from collections.abc import Callable, Sequence
from typing import Any

from datagen.agents.client import AttemptMeter, HttpAttempt, group_text_parts
from datagen.agents.completion import Completion
from datagen.agents.frames import PromptPart, VideoClip, decode_jpeg
from datagen.agents.prompts import ChatTurn
from datagen.errors import UserError
from datagen.evaluation.provenance import compute_digest

LOCAL_URL_PREFIX = "python://"

type ModelFunction = Callable[[list[dict[str, Any]]], str]
"""Takes chat messages in the format of Hugging Face processors, with Pillow images, and returns the reply."""


class LocalModelClient:
    """Calls `function`. Its `url` identifies the function in the provenance, as a server's URL would.

    Two closures or objects can share their source and differ in their weights. So unless the user gave the model an
    explicit name (`is_named`), the URL is unique, and a later run reuses no replies without `same_model`.
    """

    def __init__(self, function: ModelFunction, is_named: bool) -> None:
        self._function = function
        self.url = LOCAL_URL_PREFIX + (_compute_source_digest(function) if is_named else f"unnamed-{uuid.uuid4().hex}")

    def encode_messages(self, turns: Sequence[ChatTurn]) -> list[dict[str, Any]]:
        return [{"role": turn.role, "content": list(map(_encode_part, group_text_parts(turn.parts)))} for turn in turns]

    def create_completion(
        self, messages: list[Any], schema: dict[str, Any] | None, meter: AttemptMeter, max_tokens: int | None = None
    ) -> Completion:
        """Return the function's reply to `messages`. `schema` and `max_tokens` apply only to servers."""
        attempt = HttpAttempt(is_processed=False)
        with meter(attempt):
            reply: object = self._function(messages)
            if not isinstance(reply, str):
                raise UserError(f"the model function returned {reply!r:.60}; return the text of the reply as a str")
            attempt.completion = Completion(reply)
        return attempt.completion


def _encode_part(part: PromptPart) -> dict[str, Any]:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    if isinstance(part, VideoClip):
        return {"type": "video", "video": [decode_jpeg(frame.jpeg) for frame in part.frames], "fps": part.fps}
    return {"type": "image", "image": decode_jpeg(part.jpeg)}


def _compute_source_digest(function: ModelFunction) -> str:
    try:
        return compute_digest(inspect.getsource(function if inspect.isroutine(function) else type(function)))
    except OSError, TypeError:
        return "no-source"
