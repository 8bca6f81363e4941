"""Validation of command-line overrides into typed generation specs."""

import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from datagen import registry
from datagen.dataset import layout
from datagen.dataset.manifest import ManifestRun
from datagen.dataset.parsing import read_json
from datagen.dataset.reader import Dataset
from datagen.errors import UserError
from datagen.generation.config import GenerationConfig, GenerationSpec, build_run_catalog
from datagen.generation.overrides import compose_config, expand_sweep, get_override_key
from datagen.generation.workspace import get_render_options_path
from datagen.utils.config_validation import validate_config
from datagen.utils.paths import expand_user_path
from datagen.world.library_record import CategoryAssets

type ConfigValues = dict[str, Any]


def load_spec(name: str, overrides: Sequence[str] = (), config_dir: Path | None = None) -> GenerationSpec:
    """Return a spec of the generator `name`, with placeholders for `seed` and `n_episodes` if they are omitted."""
    return _validate_spec(name, {"seed": 0, "n_episodes": 2} | compose_config(name, overrides, config_dir), overrides)


def load_generation_specs(
    name: str, overrides: Sequence[str], config_dir: Path | None = None, prestaged: bool = False
) -> list[GenerationSpec]:
    """Return the runs that `overrides` describe: one, or with `prestaged`, those recorded in `out` that match.

    Prestaged runs and replays take the settings that `overrides` omit from the manifest.
    """
    if name not in registry.list_generator_names():
        raise UserError(f"generator {name!r} is unknown; choose from {', '.join(registry.list_generator_names())}")
    values = compose_config(name, overrides, config_dir)
    explicit_keys = {get_override_key(override).partition(".")[0] for override in overrides}
    runs = [values]
    if prestaged:
        runs = _read_recorded_runs(name, values, explicit_keys)
        runs = [run | _read_render_options(name, run, explicit_keys) for run in runs]
        if not runs:
            command = f"prestage_{name}", f"seed={values.get('seed', 3000)}", "n_episodes=100", f"out={values['out']}"
            raise UserError(f"nothing is prestaged; first run: {shlex.join(command)}")
    elif values["replay"] is not None and "seed" in values:
        runs = _read_recorded_runs(name, values, explicit_keys) or runs

    specs = []
    for run in runs:
        arguments = list(overrides)
        if config_dir:
            arguments.append(f"--config-dir={config_dir}")
        if prestaged and "seed" not in values:
            arguments.append(f"seed={run['seed']}")
        specs.append(_validate_spec(name, run, arguments))
    return specs


def load_sweep_specs(
    name: str, overrides: Sequence[str], config_dir: Path | None = None, prestaged: bool = False
) -> list[GenerationSpec]:
    """Return the runs of a `--multirun`. Unless their `out` values differ, they get subdirectories of `out`."""
    runs = expand_sweep(overrides, config_dir)
    roots = [str(compose_config(name, run_overrides, config_dir)["out"]) for _, run_overrides in runs]
    if len(set(roots)) < len(roots):
        roots = [str(Path(root, directory_name)) for root, (directory_name, _) in zip(roots, runs, strict=True)]
    specs = []
    for root, (_, run_overrides) in zip(roots, runs, strict=True):
        other_overrides = [override for override in run_overrides if get_override_key(override) != "out"]
        specs += load_generation_specs(name, [*other_overrides, f"out={root}"], config_dir, prestaged)
    return specs


def load_recorded_spec(run: ManifestRun, root: Path, changes: ConfigValues) -> GenerationSpec:
    """Return the spec of `run`, from the manifest of `root`, with the top-level keys of `changes` replaced."""
    defaults = {
        key: value for key, value in compose_config(run.generator, ()).items() if key in GenerationConfig.model_fields
    }
    return _validate_spec(run.generator, defaults | _get_recorded_values(root, run) | changes, ())


def _validate_spec(name: str, values: ConfigValues, arguments: Sequence[str]) -> GenerationSpec:
    shared_values = {key: value for key, value in values.items() if key in GenerationConfig.model_fields}
    config = validate_config(GenerationConfig, shared_values)
    generator_class = registry.get_generator(name)
    # A generator's model may also declare a shared key that its planning depends on, such as `pace`.
    declared_keys = generator_class.config_model.model_fields
    generator_values = {key: value for key, value in values.items() if key not in shared_values or key in declared_keys}
    library_assets: tuple[CategoryAssets, ...] = ()
    if config.object_library:
        from datagen.generation.object_library import load_library_assets  # Deferred: it imports MuJoCo.

        directory = expand_user_path(config.object_library).resolve()
        max_size = generator_class.get_max_object_size(generator_values)
        library_assets = load_library_assets(directory, _get_root(values), name, generator_values, max_size)
    with build_run_catalog(library_assets).activate():
        generator = generator_class(validate_config(generator_class.config_model, generator_values))
    if config.n_episodes % generator_class.episodes_per_group:
        count = config.n_episodes
        raise UserError(f"n_episodes={count} is odd, but {name} episodes come in twins; use {count + 1}")
    return GenerationSpec(generator, config, tuple(arguments), library_assets)


def _read_recorded_runs(name: str, values: ConfigValues, explicit_keys: set[str]) -> list[ConfigValues]:
    """Return `values` with the recorded settings of each of the generator's runs in `out`, or of the run of `seed`.

    `explicit_keys` keep their values, so that a conflict with the manifest is reported later and not ignored.
    """
    root = _get_root(values)
    if not (root / layout.MANIFEST_FILE).is_file():
        return []
    runs = [run for run in Dataset.open(root).manifest.get_runs(name) if values.get("seed", run.seed) == run.seed]
    for run in runs:
        if run.revision != registry.get_generator(name).revision:
            raise UserError(
                f"out={root} was made by revision {run.revision} of {name}; use that release, or give a new `out`"
            )
    return [values | _omit_keys(_get_recorded_values(root, run), explicit_keys) for run in runs]


def _get_recorded_values(root: Path, run: ManifestRun) -> ConfigValues:
    shared_values = run.config.model_dump(exclude={"family"}) | {"house": run.config.get_source_config(root)}
    if library := run.config.object_library:
        shared_values["object_library"] = str((root / library.path).resolve())
    return {"seed": run.seed, "n_episodes": run.n_episodes} | shared_values | run.config.family


def _read_render_options(name: str, values: ConfigValues, explicit_keys: set[str]) -> ConfigValues:
    """Return the render options saved by prestaging. A run that is already packed renders only if it has videos."""
    root = _get_root(values)
    options_path = get_render_options_path(root, name, values["seed"])
    if options_path.exists():
        options = read_json(options_path, TypeAdapter(dict[str, Any]))
    else:
        run = Dataset.open(root).manifest.find_run(name, values["seed"])
        options = {"video": bool(explicit_keys & {"film", "renderer"} or (run and run.renderer))}
    return _omit_keys(options, explicit_keys)


def _get_root(values: ConfigValues) -> Path:
    return expand_user_path(str(values["out"])).resolve()


def _omit_keys(values: ConfigValues, keys: set[str]) -> ConfigValues:
    return {key: value for key, value in values.items() if key not in keys}
