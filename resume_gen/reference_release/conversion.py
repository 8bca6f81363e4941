"""Recognizes the reference release, and converts its rows to `ResumeRow`. No other module reads its format."""

import hashlib
import json
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, TypeAdapter

from datagen.dataset import layout
from datagen.dataset.parsing import wrap_read_errors
from datagen.dataset.schema import OracleSummary
from datagen.language.answer_matching import NUMBERS_BY_WORD, tokenize_words
from resume_gen.schema import CONTEXT_TYPE, ResumeRow, Slot

FAMILY = "resume"
DATASET_ID = "reference"
K_SRC_RANGE = (2, 3)  # The ranges from which the release drew its spares.
K_DST_RANGE = (0, 3)

_JSON_OBJECT_ADAPTER = TypeAdapter(dict[str, Any])
_GENERATED_EPISODE_FILES = (layout.HOUSE_FILE, layout.ROWS_FILE)


class ReferenceOracleSummary(OracleSummary):
    source: Literal["tail", "episode+tail"] = "tail"  # type: ignore[assignment]
    """As the release states it."""


class ReferenceRow(ResumeRow):
    """A converted row. It may violate the invariants of generated rows, which `checks` reports."""

    family: Literal["resume"]
    context: str = Field(pattern=rf"^{layout.CONTEXTS_DIRECTORY}/{CONTEXT_TYPE}/\w[^/\\]*$")
    pending: list[Slot] = Field(min_length=1)
    oracle: ReferenceOracleSummary
    source_digest: bytes = Field(exclude=True, repr=False)
    """A hash of the row's stored values, which does not depend on how the line is formatted."""


def is_reference_release(root: Path) -> bool:
    """Return whether `root` has resume rows, and nothing that only this package writes.

    Every generated row has a `dataset_id`, so a generated dataset that lost its manifest is never accepted.
    """
    queries_path = root / layout.get_eval_path(FAMILY) / layout.QUERIES_FILE
    if not queries_path.is_file() or any(
        (root / name).exists() for name in (layout.MANIFEST_FILE, layout.RELEASE_FILE)
    ):
        return False
    if any(any(root.glob(f"{layout.get_episode_path('*', '*')}/{name}")) for name in _GENERATED_EPISODE_FILES):
        return False
    with wrap_read_errors(queries_path):
        content = queries_path.read_bytes()
    return b'"pending"' in content and b'"dataset_id"' not in content


def convert_row(line: str) -> ReferenceRow:
    """Return the row on `line`, with the fields that the release lacks derived or null. Raises `ValidationError`."""
    fields = _JSON_OBJECT_ADAPTER.validate_json(line)
    fields["source_digest"] = hashlib.sha256(json.dumps(fields, sort_keys=True).encode()).digest()
    fields["dataset_id"] = DATASET_ID
    # A value of another type is passed on unchanged, so that the model's error names its field.
    if isinstance(slots := fields.get("pending"), list) and all(isinstance(slot, dict) for slot in slots):
        fields["pending"] = [_convert_slot(slot) for slot in slots]
        if isinstance(fields.get("axes"), dict):
            spares = [slot.get("pre_existing") for slot in slots]
            fields["axes"]["k_src"] = [counts.get("src") if isinstance(counts, dict) else None for counts in spares]
    return ReferenceRow.model_validate(fields)


def _convert_slot(slot: dict[str, Any]) -> dict[str, Any]:
    has_number = any(word.isdecimal() or word in NUMBERS_BY_WORD for word in tokenize_words(str(slot.get("utterance"))))
    n_stated = slot.get("type") != "visit_rooms" or has_number
    return {"n_stated": n_stated, "src_room": None, "visible": None, "visited_rooms": None} | slot
