"""File readers that turn every read or parse error into a `CorruptFileError`, which names the file."""

import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tokenize import TokenError
from typing import TYPE_CHECKING
from zipfile import BadZipFile

from pydantic import BaseModel, TypeAdapter, ValidationError
from pydantic.fields import FieldInfo

from datagen.dataset.schema import SinceRevision
from datagen.errors import UserError

if TYPE_CHECKING:
    import h5py

# What each library raises for a corrupt file, besides OSError. Pass these as `error_types` to `wrap_read_errors`.
HDF5_ERRORS = (LookupError, ValueError, TypeError, RuntimeError)
NPZ_ERRORS = (BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError, SyntaxError, TokenError)
GZIP_ERRORS = (zlib.error, EOFError)
PNG_ERRORS = (SyntaxError, ValueError)


class CorruptFileError(UserError):
    """A file of a dataset is missing, unreadable or malformed."""

    def __init__(self, path: Path, problem: str, line_number: int | None = None) -> None:
        super().__init__(path, problem, line_number)
        self.path = path
        self.problem = problem
        self.line_number = line_number

    def __str__(self) -> str:
        location = f"{self.path}, line {self.line_number}" if self.line_number else self.path
        return f"{location}: {self.problem}"


@contextmanager
def wrap_read_errors(
    path: Path, line_number: int | None = None, error_types: tuple[type[Exception], ...] = ()
) -> Iterator[Path]:
    """Yield `path`, and turn read errors in the block into `CorruptFileError`. Other exceptions propagate as bugs.

    `error_types` lists further exception types that indicate a corrupt file. A bug can raise those too, so with
    `error_types` the block must contain only the call that reads `path`.
    """
    read_errors: tuple[type[Exception], ...] = (OSError, UnicodeError, *error_types)
    try:
        yield path
    except FileNotFoundError:
        raise CorruptFileError(path, "the file is missing") from None
    except ValidationError as error:
        first_error = error.errors()[0]
        field = ".".join(map(str, first_error["loc"]))
        raise CorruptFileError(
            path, f"{field}: {first_error['msg']}" if field else first_error["msg"], line_number
        ) from None
    except read_errors as error:
        raise CorruptFileError(path, f"cannot be read ({error})", line_number) from None


def open_table(file: h5py.File, name: str, frame_count: int) -> h5py.Dataset:
    """Return the table `name` of `file`, unread. Raise `CorruptFileError` unless it covers `frame_count` frames."""
    with wrap_read_errors(Path(file.filename), error_types=HDF5_ERRORS) as path:
        table = file[name]
        row_count = len(table)
    expected = frame_count - 1 if name == "action" else frame_count  # An action lies between two frames.
    if row_count != expected:
        raise CorruptFileError(path, f"{name} has {row_count} rows; expected {expected} for n_frames={frame_count}")
    return table


def read_json[T](path: Path, model: type[T] | TypeAdapter[T]) -> T:
    """Return the JSON file `path`, parsed as `model`."""
    adapter = model if isinstance(model, TypeAdapter) else TypeAdapter(model)
    with wrap_read_errors(path):
        return adapter.validate_json(path.read_text(encoding="utf-8-sig"))


def read_json_lines[T](
    path: Path, parse: Callable[[str], T], on_error: Callable[[CorruptFileError], None] | None = None
) -> Iterator[T]:
    """Yield the result of `parse` for every non-blank line of `path`.

    A malformed line raises `CorruptFileError`. If `on_error` is given, it receives the error and reading continues.
    """
    with wrap_read_errors(path), path.open(encoding="utf-8-sig") as file:
        for line_number, line in enumerate(file, 1):
            if line.isspace():
                continue
            try:
                with wrap_read_errors(path, line_number):
                    value = parse(line)
            except CorruptFileError as error:
                if on_error is None:
                    raise
                on_error(error)
            else:
                yield value


def read_json_strict[ModelT: BaseModel](path: Path, model: type[ModelT], revision: int) -> ModelT:
    """Return the JSON file `path`, parsed by `parse_json_strict`."""
    with wrap_read_errors(path):
        text = path.read_text(encoding="utf-8-sig")
    return parse_json_strict(text, model, revision, path)


def parse_json_strict[ModelT: BaseModel](
    text: str, model: type[ModelT], revision: int, path: Path, line_number: int | None = None
) -> ModelT:
    """Return `text` parsed as `model`, without type coercion ("3" for 3) and requiring every field of `revision`.

    `path` and `line_number` locate `text` in the `CorruptFileError`.
    """
    with wrap_read_errors(path, line_number):
        record = model.model_validate_json(text, strict=True)
    if field_path := _find_missing_field(record, revision):
        raise CorruptFileError(path, f"{field_path}: Field required", line_number)
    return record


def _find_missing_field(record: BaseModel, revision: int) -> str | None:
    """Return the dotted path of the first field of `record` that `revision` writes but that has taken its default."""
    present_fields = record.model_fields_set
    for name, value in vars(record).items():
        if name not in present_fields and _is_required(type(record).model_fields[name], revision):
            return name
        for element in value if type(value) is list else (value,):
            # `hasattr` is faster than `isinstance(element, BaseModel)`, which goes through ABCMeta.
            if hasattr(element, "__pydantic_fields_set__") and (nested_path := _find_missing_field(element, revision)):
                return f"{name}.{nested_path}"
    return None


def _is_required(field: FieldInfo, revision: int) -> bool:
    first_revision = next((marker.revision for marker in field.metadata if isinstance(marker, SinceRevision)), 1)
    return field.exclude_if is None and revision >= first_revision
