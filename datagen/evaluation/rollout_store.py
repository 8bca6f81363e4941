"""A file of finished rollouts, one JSON object on each line, and the rules for resuming it."""

import json
import logging
import threading
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import contextmanager
from io import FileIO
from pathlib import Path
from typing import Any, TypeIs

from pydantic import BaseModel, ValidationError

from datagen.errors import UserError
from datagen.evaluation.json_lines import InvalidJson, parse_lenient_json, read_json_values
from datagen.evaluation.provenance import Provenance, check_provenance
from datagen.utils.output_files import append_line, lock_output_file

type RolloutLine = dict[str, Any]

ADDRESS_FIELDS = ("policy_server",)  # the fields of `Provenance` that change when a policy server moves
MOVED_POLICY_REMEDY = "Give a new --out or, if this is the same policy at a new address, add --same-policy"
_NEW_FILE_REMEDY = "Choose another file with --out"

logger = logging.getLogger(__name__)


class _StoredLine(BaseModel, frozen=True):
    """The fields that resuming depends on."""

    query_id: str
    stop: str
    verdict: dict[str, Any]
    variant: str = ""
    provenance: Provenance | None = None  # None in files of version 0.2.0


class RolloutStore:
    """The finished rollouts of one run. Threads may share it.

    A rollout is identified by its `query_id` and, where a run has several rollouts of one row, by a `variant`.
    """

    def __init__(self, provenance: Provenance, file: FileIO | None, lines: list[RolloutLine]) -> None:
        self.provenance = provenance
        self.reused_count = 0
        self._file = file
        self._lines = {(line["query_id"], line.get("variant", "")): line for line in lines}
        self._lock = threading.Lock()

    def get_line(self, query_id: str) -> RolloutLine:
        return self._lines[query_id, ""]

    def reuse_line(self, query_id: str, variant: str = "") -> RolloutLine | None:
        """Return the stored rollout and count it as reused, or return None if it must still be run."""
        with self._lock:
            line = self._lines.get((query_id, variant))
            if line is not None:
                self.reused_count += 1
        return line

    def add_line(self, line: RolloutLine, variant: str = "") -> None:
        """Store `line` together with the run's provenance."""
        stored_line = line | {"provenance": self.provenance.model_dump(mode="json", exclude_none=True)}
        if variant:
            stored_line["variant"] = variant
        with self._lock:
            if self._file:
                append_line(self._file, json.dumps(stored_line))
            self._lines[line["query_id"], variant] = stored_line

    def report_reuse(self) -> None:
        """Log how many rollouts `reuse_line` has returned, if any."""
        if not self.reused_count or not self._file:
            return
        logger.warning("Rollouts reused from %s: %d.", self._file.name, self.reused_count)
        if self.provenance.policy_server and not self.provenance.policy:
            logger.warning("They are unverified: the policy has no --policy-name, so its checkpoint may have changed.")


@contextmanager
def open_rollout_store(
    path: Path | None, provenance: Provenance, resume: bool, same_policy: bool = False
) -> Iterator[RolloutStore]:
    """Yield the store at `path`, locked, or a store in memory if `path` is None.

    A non-empty file needs `resume`, and all its lines must match `provenance`; otherwise a `UserError` is raised and
    the file is unchanged. `same_policy` accepts another URL of the policy server.
    """
    if path is None:
        yield RolloutStore(provenance, None, [])
        return
    with lock_output_file(path) as file:
        lines: list[RolloutLine] = []
        if path.stat().st_size:
            if not resume:
                raise UserError(f"{path} exists; give --resume, or resume=True, to continue it, or choose another file")
            lines = load_rollout_lines(path, provenance, same_policy, _NEW_FILE_REMEDY)
            _repair_last_line(path, file)
        yield RolloutStore(provenance, file, lines)


def load_rollout_lines(path: Path, provenance: Provenance, same_policy: bool, remedy: str) -> list[RolloutLine]:
    """Return the rollouts in `path`, without a last line that a kill truncated. The file is not changed.

    Raises a `UserError` that ends with `remedy` if the file holds anything else, or does not match `provenance`.
    """
    if not path.exists() or not path.stat().st_size:
        return []
    content = path.read_bytes()
    values = [value for _, value in read_json_values(path)]
    if len(values) > 1 and _has_partial_line(content):
        values.pop()
    lines = [value for value in values if _is_rollout_line(value)]
    is_json_lines = content.removeprefix(BOM_UTF8).lstrip().startswith(b"{")
    if not is_json_lines or not lines or len(lines) < len(values):
        raise UserError(f"{path} holds lines that are not rollouts. {remedy}")
    for line in lines:
        stored = _StoredLine.model_validate(line).provenance
        if stored is None:
            raise UserError(
                f"{path} does not record what produced its rollouts, so it can be graded but not continued. {remedy}"
            )
        # Earlier lines may hold URLs that `same_policy` has accepted since, so only the last line's URL must match.
        check_provenance(stored, provenance, path, remedy=remedy, ignored_fields=ADDRESS_FIELDS)
        if line is lines[-1] and not same_policy:
            check_provenance(stored, provenance, path, remedy=MOVED_POLICY_REMEDY)
    return lines


def _is_rollout_line(value: object) -> TypeIs[RolloutLine]:
    try:
        _StoredLine.model_validate(value)
    except ValidationError:
        return False
    return True


def _has_partial_line(content: bytes) -> bool:
    last_line = content.rpartition(b"\n")[2].removeprefix(BOM_UTF8).strip()
    return bool(last_line) and isinstance(parse_lenient_json(last_line.decode()), InvalidJson)


def _repair_last_line(path: Path, file: FileIO) -> None:
    """Make `path` end with a newline, by removing a truncated last line or terminating a complete one."""
    content = path.read_bytes()
    if _has_partial_line(content):
        file.truncate(content.rfind(b"\n") + 1)
    elif not content.endswith(b"\n"):
        append_line(file, "")
