"""Conversion of Hydra overrides into plain values. No other module imports Hydra."""

import difflib
import itertools
import math
import os
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib.resources import files
from importlib.resources.abc import Traversable
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import yaml
from hydra import compose, initialize_config_module
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Glob, Override, Quote, QuotedString, RangeSweep
from hydra.errors import HydraException, MissingConfigException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from datagen import registry
from datagen.errors import UserError
from datagen.generation.config import GenerationConfig

PATH_KEYS = ("out", "house.path")
LIST_KEYS = ("cluster.partition", "cluster.sbatch.")  # Slurm takes comma-separated strings, such as cpu,short.
MAX_SWEEP_RUNS = 1000
_TOO_MANY_RUNS_MESSAGE = f"a sweep may have at most {MAX_SWEEP_RUNS:,} runs; for more data, raise n_episodes"
MISSING_VALUE = "???"
_RESERVED_WORDS = ("true", "false", "null", "inf", "nan")
_LEVEL_INDEPENDENT_KEYS = {"level", *GenerationConfig.model_fields} - {"pace"}


def compose_config(config_name: str, overrides: Sequence[str], config_dir: Path | None = None) -> dict[str, Any]:
    """Return the config `config_name` with `overrides` applied, omitting required keys that have no value.

    The overrides of the selected `level` are applied first. If `overrides` change one of the level's settings, `level`
    becomes "custom". `config_dir` is searched for the user's config groups.
    """
    override_lines = [str(_parse_override(argument, allow_sweep=False).input_line) for argument in overrides]
    values = _compose_with_hydra(config_name, override_lines, config_dir)
    if not (levels := values.pop("levels", None)):
        return values
    if (level := str(values["level"])) not in levels:
        raise UserError(f"level={level} is unknown; choose from {', '.join(levels)}")
    if levels[level]:
        values = _compose_with_hydra(config_name, [*levels[level], *override_lines], config_dir)
        del values["levels"]
    if (
        overridden_keys := {get_override_key(line).partition(".")[0] for line in override_lines}
        - _LEVEL_INDEPENDENT_KEYS
    ):
        level_defaults = _compose_with_hydra(config_name, levels[level], config_dir)
        values["level"] = (
            level if all(values.get(key) == level_defaults.get(key) for key in overridden_keys) else "custom"
        )
    return values


def _compose_with_hydra(config_name: str, override_lines: list[str], config_dir: Path | None) -> dict[str, Any]:
    package = registry.get_config_package(config_name)
    search_paths = [] if package == registry.SHARED_CONFIG_PACKAGE else [f"pkg://{registry.SHARED_CONFIG_PACKAGE}"]
    if config_dir is not None:
        if not config_dir.is_dir():
            raise UserError(f"--config-dir {config_dir} is not a directory")
        search_paths.append(f"file://{config_dir.resolve()}")
    search_overrides = [f"hydra.searchpath=[{','.join(map(_quote_string, search_paths))}]"] if search_paths else []
    with _initialize_hydra(package):
        try:
            values = OmegaConf.to_container(compose(config_name, override_lines + search_overrides), resolve=True)
        except MissingConfigException as error:
            group, _, name = (error.missing_cfg_file or "").rpartition("/")
            options = sorted(file.name.removesuffix(".yaml") for file in _list_group_files(group))
            suggestion = f"choose from {', '.join(options)}" if options else "see --help for the keys"
            raise UserError(f"{group}={name} is unknown; {suggestion}") from None
        except (HydraException, OmegaConfBaseException, yaml.YAMLError, UnicodeError, ValueError) as error:
            if unknown_key_match := re.match(r"Could not override '(.+?)'", str(error)):
                raise UserError(
                    _describe_unknown_key(unknown_key_match[1], compose(config_name, search_overrides))
                ) from None
            cause = str(error.__cause__ or error).strip()
            raise UserError(f"the configuration cannot be composed: {cause}") from None
    result: dict[str, Any] = _drop_missing_values(values)
    return result


@contextmanager
def _initialize_hydra(package: str) -> Iterator[None]:
    """Point Hydra at the configs in `package`. If the caller is itself a Hydra application, restore its instance."""
    caller_instance = GlobalHydra.instance().hydra
    GlobalHydra.instance().clear()
    try:
        with initialize_config_module(package, version_base="1.3"):
            yield
    finally:
        GlobalHydra.instance().hydra = caller_instance


def format_overrides(settings: Mapping[str, object]) -> list[str]:
    """Return the overrides that set `settings`, in which nested keys are mappings or contain dots."""
    values = dict(_flatten_settings(settings))
    groups_with_keys = {key.partition(".")[0] for key in values if "." in key}
    if "house" in groups_with_keys:
        values.setdefault("house", values.get("house.source", "procthor"))
    if "cluster" in groups_with_keys:
        values.setdefault("cluster", "local" if values.get("cluster.executor") == "none" else "slurm")
    # `++` also adds a key that has no default, such as film.width. The typed configs reject unknown ones.
    return [f"{'++' if '.' in key else ''}{key}={_format_value(key, value)}" for key, value in values.items()]


def _flatten_settings(settings: Mapping[str, object], prefix: str = "") -> Iterator[tuple[str, object]]:
    for key, value in settings.items():
        if isinstance(value, Mapping):
            yield from _flatten_settings(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def _format_value(key: str, value: object) -> str:
    """Return `value` in Hydra's override grammar. `key` is for the error message."""
    match value:
        case None:
            return "null"
        case bool():
            return str(value).lower()
        case Integral() | Real():
            return str(value)
        case str() | os.PathLike():
            text = os.fspath(value)
            if re.fullmatch(r"[A-Za-z_][A-Za-z0-9_-]*", text) and text.lower() not in _RESERVED_WORDS:
                return text
            # OmegaConf reads `${` as an interpolation unless an odd number of backslashes precedes it.
            return _quote_string(re.sub(r"(\\*)\$\{", r"\1\1\\${", text))
        case Sequence():
            return f"[{','.join(_format_value(key, item) for item in value)}]"
    raise UserError(f"{key}={value!r} has type {type(value).__name__}; use a number, string, path, list or dict")


def expand_sweep(arguments: Sequence[str], config_dir: Path | None = None) -> list[tuple[str, list[str]]]:
    """Return, for each run of a `--multirun`, a directory name made of its swept values, and its overrides."""
    overrides = [_parse_override(argument, allow_sweep=True) for argument in arguments]
    choices = [
        _list_sweep_choices(argument, override, config_dir)
        for argument, override in zip(arguments, overrides, strict=True)
    ]
    if math.prod(map(len, choices)) > MAX_SWEEP_RUNS:
        raise UserError(_TOO_MANY_RUNS_MESSAGE)
    runs = []
    for combination in itertools.product(*choices):
        swept_arguments = [
            argument for argument, override in zip(combination, overrides, strict=True) if override.is_sweep_override()
        ]
        runs.append(
            ("-".join(re.sub(r"[^\w.]+", "_", argument).strip("_") for argument in swept_arguments), list(combination))
        )
    return runs


def _list_sweep_choices(argument: str, override: Override, config_dir: Path | None) -> list[str]:
    key, value = override.get_key_element(), override.value()
    if not override.is_sweep_override():
        return [argument]
    if not override.is_discrete_sweep():
        raise UserError(f"{argument} is a continuous sweep; list the values, or use range(start,stop)")
    if isinstance(value, RangeSweep) and abs((value.stop or 0) - (value.start or 0)) > MAX_SWEEP_RUNS * abs(value.step):
        raise UserError(_TOO_MANY_RUNS_MESSAGE)
    if isinstance(value, Glob):
        user_files = config_dir.glob(f"{override.key_or_group}/*.yaml") if config_dir else ()
        names = value.filter(
            sorted(
                {file.name.removesuffix(".yaml") for file in (*_list_group_files(override.key_or_group), *user_files)}
            )
        )
    else:
        names = list(override.sweep_string_iterator())
    if not names:
        raise UserError(f"{argument} gives no value to run; list the values")
    return [f"{key}={name}" for name in names]


def get_override_key(override: str) -> str:
    """Return the key of `override`, without Hydra's `+` and `~` prefixes."""
    return override.partition("=")[0].lstrip("+~")


def _parse_override(argument: str, allow_sweep: bool) -> Override:
    key, equals, value = argument.partition("=")
    if equals and not value:
        raise UserError(f"{argument} has no value; put one right after the =")
    if key in PATH_KEYS and value[:1] not in "'\"" and "${" not in value and not (allow_sweep and "," in value):
        argument = f"{key}={_quote_string(value)}"  # A path may contain any character, or look like a number.
    if get_override_key(argument).startswith(LIST_KEYS) and "," in value and value[:1] not in "'\"":
        argument = f"{key}={_quote_string(value.removeprefix('[').removesuffix(']'))}"
    if re.match(r"hydra[./](?!searchpath)", get_override_key(argument)):
        raise UserError(f"{key} would have no effect; `out` says where everything goes, and `cluster` where it runs")
    if not equals and not argument.startswith("~"):
        raise UserError(f"{shlex.quote(argument)} is not key=value. Put no spaces in it, as in 'k_src=[1,4]'")
    try:
        override = OverridesParser.create().parse_overrides([argument])[0]
    except HydraException:
        raise UserError(
            f"{argument} cannot be read. Write a list as [1,4], and put values with special characters in quotes"
        ) from None
    if override.is_sweep_override() and not allow_sweep:
        raise UserError(
            f"{argument} gives several values. Write a list as '{key}=[{value}]', or add --multirun to sweep"
        )
    return override


def _quote_string(text: str) -> str:
    return QuotedString(text, Quote.single).with_quotes()


def _list_group_files(group: str) -> list[Traversable]:
    directory = files(registry.SHARED_CONFIG_PACKAGE) / group
    return [file for file in directory.iterdir() if file.name.endswith(".yaml")] if directory.is_dir() else []


def _describe_unknown_key(key: str, defaults: DictConfig) -> str:
    group, dot, subkey = key.partition(".")
    for option in _list_group_files(group) if dot else ():
        if subkey in yaml.safe_load(option.read_text(encoding="utf-8")):
            return f"{key} needs {group}={option.name.removesuffix('.yaml')}; add that"
    known_keys = list(_iter_dotted_keys(OmegaConf.to_container(defaults)))
    parent = key.rpartition(".")[0]
    if parent and (siblings := [known_key for known_key in known_keys if known_key.rpartition(".")[0] == parent]):
        return f"{key} is not a key; use {', '.join(siblings)}, or write +{key} to add it"
    close_matches = difflib.get_close_matches(key, known_keys, 1)
    return f"{key} is not a key; " + (
        f"did you mean {close_matches[0]}?" if close_matches else "see --help for the keys"
    )


def _iter_dotted_keys(values: object, prefix: str = "") -> Iterator[str]:
    for key, value in values.items() if isinstance(values, dict) else ():
        yield f"{prefix}{key}"
        yield from _iter_dotted_keys(value, f"{prefix}{key}.")


def _drop_missing_values(values: Any) -> Any:
    if not isinstance(values, dict):
        return values
    return {key: _drop_missing_values(value) for key, value in values.items() if value != MISSING_VALUE}
