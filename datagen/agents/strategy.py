"""The interface of a memory strategy. Each episode gets a new instance, which receives its context once."""

import importlib
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Protocol, overload

from pydantic import BaseModel

from datagen.agents.frames import Frame, PromptPart, StrategyPart
from datagen.agents.history_access import HistoryAccess, HistoryReader
from datagen.agents.templates import DEFAULT_PROMPTS, PromptTemplates
from datagen.core.scoring import LogReader, Prompt
from datagen.dataset.labels import Subtasks
from datagen.dataset.schema import Row
from datagen.errors import UserError
from datagen.evaluation.history import TimedCommand, format_log_timestamp
from datagen.language.phrasing import format_list
from datagen.utils.discovery import import_submodules
from datagen.utils.plugins import find_plugin_classes


class ModelCallable(Protocol):
    """Sends `parts` (text, images and clips) to the model, and returns its reply, or None after two unreadable replies.

    If `form` is given, the reply is parsed as an instance of it. `typical` replaces the reply in a dry run.
    """

    @overload
    def __call__(self, parts: Sequence[StrategyPart], form: None = None, typical: str = "") -> str | None: ...
    @overload
    def __call__[T: BaseModel](self, parts: Sequence[StrategyPart], form: type[T], typical: str = "") -> T | None: ...


@dataclass(frozen=True)
class Chunk(HistoryReader):
    """A segment of the context. Chunks arrive in order, and none extends past a query's cut."""

    frames: Sequence[Frame]
    heard: Sequence[TimedCommand]  # The commands in this chunk. Empty unless the `hear` option is set.
    ask: ModelCallable
    templates: PromptTemplates = field(default=DEFAULT_PROMPTS, repr=False)  # The built-in strategies' prompts.
    _history: HistoryAccess | None = field(default=None, repr=False)

    @property
    def parts(self) -> list[PromptPart]:
        """The frames and commands in chronological order, with timestamps."""
        return build_timeline(self.frames, self.heard)


@dataclass(frozen=True)
class QueryMoment(HistoryReader):
    """The information that a strategy has when its memory is requested."""

    frame: int  # The index of the current frame.
    prompt: Prompt  # The query, and the other text that a solver without memory receives.
    heard: Sequence[TimedCommand]  # All commands so far. Empty unless the `hear` option is set.
    ask: ModelCallable
    templates: PromptTemplates = field(repr=False)  # The built-in strategies' prompts.
    _history: HistoryAccess | None = field(repr=False)


class Strategy(ABC):
    """Builds a memory from the chunks of a context. Subclasses implement `memory`, and optionally `watch`."""

    name: ClassVar[str]  # Names the results directory. Defaults to `<module>.<class>`.

    def __init__(self, images: int) -> None:
        self.images = images  # The maximum number of images in a memory. Each frame of a clip counts.

    def watch(self, chunk: Chunk) -> None:  # noqa: B027 - Overriding is optional.
        """Update the strategy's state with `chunk`, the next segment of the context."""

    @abstractmethod
    def memory(self, moment: QueryMoment) -> Sequence[StrategyPart]:
        """Return the text, images and clips that the model receives as its memory at `moment`.

        It must not modify the strategy: other rows may be queried at the same frame, and more chunks may follow.
        """


@dataclass(frozen=True)
class PrivilegedQueryContext(QueryMoment):
    """A `QueryMoment` with the labels that only a `PrivilegedStrategy` may read."""

    row: Row = field(repr=False)
    log: LogReader = field(repr=False)
    subtasks: Subtasks = field(repr=False)


class PrivilegedStrategy(Strategy):
    """A strategy that reads the simulator's labels. Reports mark its scores as upper bounds."""

    @classmethod
    def check_rows(cls, rows: Sequence[Row], images: int) -> None:
        """Raise `UserError` if `rows` or the limit `images` is unsupported. Called before any request is sent."""

    def memory(self, moment: QueryMoment) -> Sequence[StrategyPart]:
        assert isinstance(moment, PrivilegedQueryContext)
        return self.get_privileged_memory(moment)

    @abstractmethod
    def get_privileged_memory(self, moment: PrivilegedQueryContext) -> Sequence[StrategyPart]: ...


def build_timeline(frames: Iterable[Frame], heard: Iterable[TimedCommand] = ()) -> list[PromptPart]:
    """Return `frames` and the commands `heard` in chronological order, each with its timestamp."""
    events: list[tuple[int, list[PromptPart]]] = []
    for frame_index, text in heard:
        events.append((frame_index, [f"[{format_log_timestamp(frame_index)}] User: {text}"]))
    events += [(frame.number, [f"[{frame.time}]", frame]) for frame in frames]
    events.sort(key=lambda event: event[0])
    return [part for _, parts in events for part in parts]


def get_strategy_name(strategy: type[Strategy]) -> str:
    return str(vars(strategy).get("name") or f"{strategy.__module__}.{strategy.__name__}")


def get_builtin_strategies() -> dict[str, type[Strategy]]:
    """Return the classes in the `strategies` package by name."""
    values = (value for module in import_submodules(f"{__package__}.strategies") for value in vars(module).values())
    return {value.name: value for value in values if _is_strategy(value) and "name" in vars(value)}


def get_installed_strategies() -> dict[str, type[Strategy]]:
    """Return the built-in strategies and those of plugins by name."""
    builtin_strategies = get_builtin_strategies()
    return builtin_strategies | find_plugin_classes(Strategy, builtin_strategies)  # type: ignore[type-abstract]


def resolve_strategy(name: str | type[Strategy]) -> type[Strategy]:
    """Return the class for `name`: an installed name, or `module:Class`, which may be in the working directory."""
    strategy: Any = name
    if isinstance(name, str):
        module, _, attribute = name.partition(":")
        strategy = (
            getattr(_import_module(module), attribute, None) if attribute else get_installed_strategies().get(name)
        )
    if not _is_strategy(strategy):
        choices = format_list(list(get_installed_strategies()), "or")
        raise UserError(
            f"there is no strategy {name!r}; use {choices}, or module:Class for a subclass of datagen.api.Strategy"
        )
    return strategy  # type: ignore[no-any-return]


def _import_module(module: str) -> object:
    if not all(word.isidentifier() for word in module.split(".")):
        return None
    working_directory = str(Path.cwd())
    if working_directory not in sys.path:
        sys.path.append(working_directory)
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise UserError(
            f"the strategy's module {module} cannot be imported ({error}); install the missing module"
        ) from None


def _is_strategy(value: object) -> bool:
    return isinstance(value, type) and issubclass(value, Strategy)
