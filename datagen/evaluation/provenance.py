"""The record of what produced a result. Stored work is reused only if its record matches the current one."""

import hashlib
import json
from collections.abc import Collection
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, JsonValue

from datagen.dataset.manifest import Manifest
from datagen.errors import UserError
from datagen.utils.config_validation import find_differences

DIGEST_LENGTH = 16  # hexadecimal digits


def normalize_url(url: str) -> str:
    """Return `url` without a trailing slash, and without user information and query, which may hold credentials."""
    parts = urlsplit(url)
    host = parts.netloc.rpartition("@")[2].lower()
    return parts._replace(netloc=host, path=parts.path.rstrip("/"), query="", fragment="").geturl()


type ServerUrl = Annotated[str, AfterValidator(normalize_url)]


class Provenance(BaseModel, frozen=True, extra="forbid"):
    """Everything that can change a stored result. A field that does not apply to the result is None."""

    dataset: dict[str, str]
    """The `dataset_id` of each generation run, from `get_dataset_ids`."""
    answers: str | None = None
    """The digest of the answers that were executed."""
    model: str | None = None
    server: ServerUrl | None = None
    """The URL of the chat server that serves `model`."""
    policy: str | None = None
    """The name of the policy."""
    policy_server: ServerUrl | None = None
    settings: dict[str, JsonValue] = {}
    prompts: str | None = None
    """The digest of the prompt templates."""


def get_dataset_ids(manifest: Manifest) -> dict[str, str]:
    """Return the `dataset_id` of each run in `manifest` that has episodes, keyed by the run's `name`."""
    return {run.name: run.dataset_id for run in manifest.runs if run.episodes}


def compute_digest(value: object) -> str:
    """Return a short hash of the JSON-serializable `value`. The order of dict keys does not affect it."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:DIGEST_LENGTH]


def compare_provenance(stored: Provenance, current: Provenance, ignored_fields: Collection[str] = ()) -> list[str]:
    """Return one sentence for each value that differs between `stored` and `current`, outside `ignored_fields`.

    Runs that were added to the dataset since `stored` are not a difference, because they change no existing row.
    """
    shared_runs = {name: dataset_id for name, dataset_id in current.dataset.items() if name in stored.dataset}
    comparable = current.model_copy(update={"dataset": shared_runs or current.dataset})
    stored_values = stored.model_dump(mode="json", exclude=set(ignored_fields))
    current_values = comparable.model_dump(mode="json", exclude=set(ignored_fields))
    return list(find_differences(stored_values, current_values))


def check_provenance(
    stored: Provenance,
    current: Provenance,
    path: Path,
    *,
    remedy: str = "Use the same inputs and settings to continue it, or give a new --out",
    ignored_fields: Collection[str] = (),
) -> None:
    """Raise a `UserError` that lists the differences and ends with `remedy`, unless the results at `path` match."""
    if differences := compare_provenance(stored, current, ignored_fields):
        listing = "\n  ".join(differences)
        raise UserError(
            f"{path} holds results that were produced differently, and nothing was changed:\n  {listing}\n{remedy}"
        )
