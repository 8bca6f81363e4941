"""The file formats under `DIR/<model>/<strategy>/`. Results are written only when every row has an answer."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, NamedTuple, Self

from pydantic import BaseModel, model_validator

from datagen.agents.completion import FailureKind
from datagen.agents.config import EvalConfig
from datagen.constants import CAMERAS
from datagen.dataset.parsing import read_json, read_json_lines
from datagen.errors import UserError
from datagen.evaluation.predictions import PredictionStatus
from datagen.evaluation.row_reports import RowDetails
from datagen.utils.paths import expand_user_path

ANSWERS_FILE = "answers.jsonl"
ROWS_FILE = "rows.jsonl"
REPLIES_FILE = "replies.jsonl"
RUN_FILE = "run.json"
PROVENANCE_FILE = "provenance.json"
UNSCORED_FILE = "unscored.jsonl"
FILMS_DIRECTORY = "films"
ROLLOUTS_FILE = "rollouts.jsonl"
IMAGES_DIRECTORY = "images"


class StoredFrame(BaseModel, frozen=True, extra="forbid"):
    """A frame of a camera other than `exo_camera_1`."""

    camera: str
    frame: int


class StoredClip(BaseModel, frozen=True, extra="forbid"):
    """A video of the `frames` of `camera`."""

    camera: str
    frames: tuple[int, ...]
    fps: float


class StoredImage(BaseModel, frozen=True, extra="forbid"):
    """An image that a strategy created."""

    file: str  # The JPEG that was sent, relative to the run directory.


# Text, a frame index of `exo_camera_1`, or one of the models above.
type StoredPart = str | int | StoredFrame | StoredClip | StoredImage


def list_stored_images(parts: Iterable[StoredPart]) -> list[StoredFrame | StoredImage]:
    """Return the images of `parts` in order, with one item for each frame of a clip."""
    images: list[StoredFrame | StoredImage] = []
    for part in parts:
        if isinstance(part, int):
            images.append(StoredFrame(camera=CAMERAS[0], frame=part))
        elif isinstance(part, StoredClip):
            images += [StoredFrame(camera=part.camera, frame=frame) for frame in part.frames]
        elif not isinstance(part, str):
            images.append(part)
    return images


class Usage(BaseModel, frozen=True):
    requests: int = 0
    pictures: int = 0
    prompt_tokens: int = 0
    reply_tokens: int = 0
    estimated: int = 0  # Requests for which the server reported no token counts.
    unreadable: int = 0  # Replies that could not be parsed, during streaming or at a query.
    cut_off: int = 0  # Unreadable replies that reached the token limit.
    looped: int = 0  # Unreadable replies that ended in a loop.
    refused: int = 0  # Rejected, filtered or refused requests that were scored as wrong.

    def __add__(self, other: Self) -> Self:
        return type(self)(**{name: count + getattr(other, name) for name, count in self})

    def compute_cost(self, price: tuple[float, float] | None) -> float | None:
        """Return the cost in dollars at `price` (per million prompt and reply tokens), or None without a price."""
        return (self.prompt_tokens * price[0] + self.reply_tokens * price[1]) / 1e6 if price else None


class CachedResponse(BaseModel, frozen=True):
    """A line of `replies.jsonl`."""

    key: str  # A hash of the model, the request and the episode.
    about: str  # The id of the row, or of the episode that is being streamed.
    server: str | None = None  # Version 0.2.0 recorded none.
    prompt: list[tuple[str, list[StoredPart]]]  # The role and the parts of each turn.
    omitted_parameters: tuple[str, ...] = ()  # Left out because the server rejects them.
    reply: str
    reasoning: str | None = None
    finish_reason: str | None = None
    cut_off: bool = False
    is_length_checked: bool = True  # False if the server's token counts could not have shown a truncated prompt.
    usage: Usage


class UnscoredRequest(BaseModel, frozen=True):
    """A line of `unscored.jsonl`: either a failure, or the cost of an HTTP request that left no stored reply."""

    about: str  # The id of the row, or of the episode that is being streamed.
    reason: FailureKind | Literal["no_completion", "discarded", "probe"]
    detail: str = ""
    usage: Usage = Usage()


class RowRecord(BaseModel, frozen=True):
    """A line of `rows.jsonl`: a row's memory, answer and scores."""

    query_id: str
    dataset_id: str
    family: str
    memory: list[StoredPart]
    replies: list[str]  # The replies to the query, in order.
    status: PredictionStatus
    answer: dict[str, object] | None
    scores: dict[str, float]
    primary_metric: str  # The key of `scores` that is 1 if the row is solved.
    chance: dict[str, float]
    unmatched: tuple[str, ...]
    covered: bool | None  # Whether the memory has a frame of every finished unit except chores; None without frames.
    cue: str
    group: str
    level: str
    cluster: str  # Shared by correlated rows, which the bootstrap resamples together.
    context_s: float
    repeat: int = 0
    details: RowDetails | None = None  # Version 0.2.0 recorded none.
    reasoning: str | None = None  # The `reasoning` field of the answer or abstention.

    @model_validator(mode="before")
    @classmethod
    def _migrate_primary_metric(cls, fields: object) -> object:
        """Version 0.2.0 has no `primary_metric` field, and stores that metric as the first key of `scores`."""
        if isinstance(fields, dict) and isinstance(fields.get("scores"), dict):
            return {"primary_metric": next(iter(fields["scores"]), None), **fields}
        return fields

    @property
    def primary_score(self) -> float:
        return self.scores[self.primary_metric]

    @property
    def image_count(self) -> int:
        """The number of images in `memory`, which `--images` limits."""
        return len(list_stored_images(self.memory))


class RunRecord(BaseModel, frozen=True):
    """The content of `run.json`."""

    strategy: str
    is_ceiling: bool
    method: EvalConfig
    price: tuple[float, float] | None
    usage: Usage  # Of the replies that the answers depend on.
    package_version: str
    notes: tuple[str, ...] = ()  # Caveats that a report must state.
    usage_by_family: dict[str, Usage] = {}  # Watching an episode counts for each of its families.


class FinishedRun(NamedTuple):
    directory: Path
    run: RunRecord
    rows: list[RowRecord]

    @classmethod
    def load(cls, directory: Path) -> Self:
        rows = read_json_lines(directory / ROWS_FILE, RowRecord.model_validate_json)
        return cls(directory, read_json(directory / RUN_FILE, RunRecord), list(rows))


def get_run_directory(output_directory: Path, config: EvalConfig, strategy_name: str) -> Path:
    """Return the directory under `output_directory` for the model and track of `config` and for `strategy_name`."""
    run_name = strategy_name if config.track == "reading" else f"{strategy_name}+{config.track}"
    return output_directory / _sanitize_file_name(config.model) / _sanitize_file_name(run_name)


def _sanitize_file_name(name: str) -> str:
    return re.sub(r"^\.|[^\w.+-]", "_", name.strip("/").replace("/", "--") or "_")


def load_finished_runs(output_directories: Iterable[Path | str]) -> list[FinishedRun]:
    """Return the finished runs in `output_directories`, each of which was the `--out` of `datagen eval`."""
    runs_by_path: dict[Path, FinishedRun] = {}
    for directory in map(expand_user_path, output_directories):
        files = sorted(directory.glob(f"*/*/{RUN_FILE}"))
        if not files:
            raise UserError(f"{directory} holds no finished run; give the --out of a `datagen eval` that has ended")
        runs_by_path |= {file.resolve(): FinishedRun.load(file.parent) for file in files}
    return list(runs_by_path.values())
