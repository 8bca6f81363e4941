"""The model of `release.json`, whose presence marks a directory as a release."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from datagen.dataset import layout
from datagen.dataset.parsing import read_json
from datagen.dataset.schema import Record
from datagen.errors import UserError


class ReleaseInfo(Record):
    kind: Literal["dataset", "hidden_test_set", "answer_key"] = "dataset"
    """A `hidden_test_set` has only views, and its `answer_key` is the dataset that they were made from."""
    name: Annotated[str, StringConstraints(strip_whitespace=True, max_length=200, pattern=r"^[^\r\n]+$")]
    """The title of the release."""
    license: Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True, pattern=r"^[\w.+-]+$")] | None = (
        None
    )
    """The identifier of the data's license, such as `cc-by-4.0`."""
    citation: str | None = None
    """The text by which to cite the release."""
    built_at: str
    """When the release was made, in UTC."""
    where: dict[str, tuple[str, ...]] = Field(default={}, exclude_if=lambda where: not where)
    """The accepted values of each axis by which the rows were selected; left out without a filter."""


def load_release_info(root: Path) -> ReleaseInfo | None:
    """Return the contents of the `release.json` of `root`, or None if `root` is not a release."""
    path = root / layout.RELEASE_FILE
    return read_json(path, ReleaseInfo) if path.is_file() else None


def is_hidden_test_set(root: Path) -> bool:
    info = load_release_info(root)
    return info is not None and info.kind == "hidden_test_set"


def check_not_release(root: Path) -> None:
    """Raise `UserError` if `root` is a release, whose checksums any added episode or video would invalidate."""
    if (root / layout.RELEASE_FILE).is_file() and (root / layout.CHECKSUMS_FILE).is_file():
        raise UserError(
            f"{root} is a release, whose files are fixed by its checksums. Change its sources and release them again, "
            f"or delete {layout.RELEASE_FILE} and {layout.CHECKSUMS_FILE} from a copy to make it an ordinary dataset"
        )
