"""The model of `manifest.json`, which records the versions, settings and episodes of a dataset."""

import hashlib
import json
from pathlib import Path, PurePath
from typing import Annotated, Any

from pydantic import Field, PositiveInt, model_validator

from datagen.dataset.migrations import add_missing_run_fields
from datagen.dataset.schema import Record
from datagen.world.sources.splits import Split

FORMAT_VERSION = 1
REVISION = 4  # The default `Generator.revision`. Increment it when the same seed and settings give other episodes.


class LibrarySettings(Record):
    """The part of an object library that a run uses."""

    path: str
    """The library's directory, relative to the dataset root."""
    categories: dict[Annotated[str, Field(pattern=r"^\w+$")], Annotated[str, Field(pattern=r"^[0-9a-f]+$")]]
    """For each category, a hash of its entry, its files and its size limit."""


class EpisodeSettings(Record):
    """All settings that determine an episode, except the seed."""

    house: dict[str, Any]
    """The house source. `path` is relative to the dataset root, and `fingerprint` is a hash of the houses."""
    split: Split | None = None
    """The houses' split. Null is `test` for built-in houses, and all of them for a ProcTHOR source."""
    object_library: LibrarySettings | None = Field(default=None, exclude_if=lambda library: library is None)
    """The imported objects; omitted without an object library."""
    pace: float
    """The factor on the duration of the robot's motions."""
    tries_per_house: int
    """The number of plans that are sampled for a house before it is skipped."""
    family: dict[str, Any]
    """The generator-specific config keys."""

    def get_source_config(self, root: Path) -> dict[str, Any]:
        """Return the `house` config that reopens the source, with its `path` resolved against the dataset `root`."""
        source_config = {key: value for key, value in self.house.items() if key != "fingerprint"}
        if "path" in source_config:
            source_config["path"] = str((root / source_config["path"]).resolve())
        return source_config

    @property
    def split_name(self) -> str:
        """The Hugging Face name of the split. Without `split`, it comes from the name of the ProcTHOR file."""
        split = self.split or PurePath(self.house.get("path", "")).name.partition(".")[0]
        return {"train": "train", "val": "validation"}.get(split, "test")


def get_shaping_settings(settings: EpisodeSettings) -> dict[str, Any]:
    """Return `settings` by config key. Paths are omitted, since fingerprints identify the houses and the objects."""
    house = {f"house.{key}": value for key, value in settings.house.items() if key != "path"}
    shared = settings.model_dump(exclude={"house", "family"}, exclude_none=True)
    if settings.object_library:
        shared["object_library"] = settings.object_library.categories
    return shared | house | settings.family


def compute_dataset_id(revision: int | str, generator: str, settings: EpisodeSettings) -> str:
    """Return a short hash of `revision`, the `generator` name and `settings`."""
    text = json.dumps([revision, generator, get_shaping_settings(settings)], sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:8]


class ManifestRun(Record, validate_by_name=True, serialize_by_alias=True):
    """The run of one generator with one seed."""

    generator: str = Field(validation_alias="family", serialization_alias="family")
    """The generator's name."""
    revision: int = 1
    """The generator's revision. The same seed and settings make other episodes in another."""
    context_type: str = Field(pattern=r"^\w+$")
    """The directory under `contexts/` that holds its episodes."""
    families: tuple[Annotated[str, Field(pattern=r"^\w+$")], ...]
    """The directories under `eval/` that hold its rows."""
    seed: int
    """The seed."""
    n_episodes: int
    """The number of episodes requested. `episodes` is shorter while the run is unfinished, or if the houses ran out."""
    dataset_id: str
    """A hash of the revision and `config`."""
    config: EpisodeSettings
    """The resolved settings."""
    renderer: str | None = None
    """The renderer of the videos: `raster`, `opengl` or `opengl+raster`; null without video."""
    episodes: tuple[str, ...] = ()
    """The accepted episodes, in order. No other directory under `contexts/` belongs to the run."""
    shares_seed: bool = Field(default=False, exclude_if=lambda shares_seed: not shares_seed)
    """Whether another run of the generator has this seed, as two splits of a release may; left out if not."""

    @property
    def key(self) -> tuple[str, int, str]:
        """The values that identify the run, and by which runs are sorted."""
        return self.generator, self.seed, self.dataset_id

    @property
    def name(self) -> str:
        """A name that is unique within the manifest, such as `resume_2000`."""
        return f"{self.generator}_{self.seed}" + (f"_{self.dataset_id}" if self.shares_seed else "")

    @model_validator(mode="before")
    @classmethod
    def _migrate_fields(cls, fields: object) -> object:
        return add_missing_run_fields(fields) if isinstance(fields, dict) else fields


class VersionHeader(Record):
    """The part of a manifest that is the same in every format version."""

    format_version: PositiveInt
    """The version of the dataset's layout."""


class Manifest(VersionHeader):
    package_version: str
    """The version of robot-memory-datagen that started the dataset."""
    mujoco_version: str
    """The MuJoCo under which states and actions replay bit for bit."""
    software_versions: dict[str, tuple[str, ...]] = Field(default={}, exclude_if=lambda versions: not versions)
    """For Python and each package that can change an episode or an image, the versions used, in order of first use."""
    runs: tuple[ManifestRun, ...] = ()
    """The runs that share this root, by generator and seed."""

    def get_runs(self, name: str | None) -> list[ManifestRun]:
        """Return the runs of the generator or family `name`, or all runs if it is None."""
        return [run for run in self.runs if name in (None, run.generator, *run.families)]

    def find_run(self, name: str, seed: int, dataset_id: str | None = None) -> ManifestRun | None:
        """Return the run of the generator or family `name` with `seed`. `dataset_id` selects among several."""
        runs = (run for run in self.get_runs(name) if run.seed == seed)
        return next((run for run in runs if not run.shares_seed or dataset_id in (None, run.dataset_id)), None)

    def with_run(self, run: ManifestRun) -> Manifest:
        """Return a copy that includes `run`, replacing any run with the same `key`."""
        runs_by_key = {entry.key: entry for entry in (*self.runs, run)}
        return self.model_copy(update={"runs": tuple(runs_by_key[key] for key in sorted(runs_by_key))})


class PlanReport(Record):
    """The model of `plans_report.json`, which summarizes a `plans.jsonl`."""

    seed: int
    """The seed."""
    n_episodes: int
    """The number of episodes requested."""
    dataset_id: str
    """A hash of the revision and `config`."""
    config: EpisodeSettings
    """The resolved settings."""
    houses: int
    """The number of houses tried."""
    planned: int
    """The number of episodes that have a feasible plan."""
    planned_by_trait: dict[str, int]
    """The number of planned episodes that have a trait, by trait."""
    plans_rejected_by_reason: dict[str, int]
    """The number of infeasible plans, by reason."""
    shortfall: str | None
    """Why fewer were planned than requested; null if none is missing."""
