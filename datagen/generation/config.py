"""The settings that all generators share, whose defaults are in conf/run.yaml, and the specification of a run."""

import os
import shlex
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, StrictBool

from datagen.core.generator import AnyGenerator
from datagen.dataset import layout
from datagen.dataset.manifest import EpisodeSettings, LibrarySettings, compute_dataset_id
from datagen.render.config import RenderConfig, RendererName
from datagen.utils.paths import expand_user_path
from datagen.utils.resources import PositiveCount, ResourceConfig
from datagen.world.catalog import Catalog, get_installed_catalog
from datagen.world.library_record import CategoryAssets, add_imported_categories
from datagen.world.sources import HouseSource, SourceConfig, open_house_source
from datagen.world.sources.splits import Split


class GenerationConfig(ResourceConfig, frozen=True, extra="forbid"):
    seed: Annotated[int, Field(strict=True, ge=0, lt=2**63)]
    n_episodes: Annotated[PositiveCount, Field(le=10_000_000)]
    out: Path
    video: StrictBool
    renderer: RendererName
    film: RenderConfig
    plan_only: StrictBool
    house: SourceConfig
    split: Split | None = None
    object_library: Path | None = None
    pace: Annotated[float, Field(strict=True, ge=0.5, le=10)]
    tries_per_house: Annotated[PositiveCount, Field(le=100)]
    replay: tuple[Annotated[int, Field(ge=0)], Annotated[int, Field(ge=0)]] | None

    @property
    def render_config(self) -> RenderConfig:
        return RenderConfig.model_validate({"renderer": self.renderer} | self.film.model_dump(exclude_unset=True))


def build_run_catalog(library_assets: Iterable[CategoryAssets]) -> Catalog:
    return add_imported_categories(get_installed_catalog(), (assets.record for assets in library_assets))


@dataclass(frozen=True)
class GenerationSpec:
    """A configured generator and the shared settings, which together determine the output of a run."""

    generator: AnyGenerator
    config: GenerationConfig
    overrides: tuple[str, ...] = ()  # Command-line arguments, verbatim.
    library_assets: tuple[CategoryAssets, ...] = ()  # The categories of `object_library` that the generator uses.

    def __getstate__(self) -> dict[str, Any]:
        """Omit the cached `source` and `catalog` when pickling; a cluster job creates them itself."""
        return {key: value for key, value in vars(self).items() if key not in ("source", "catalog")}

    @property
    def generator_name(self) -> str:
        return self.generator.name

    @cached_property
    def root(self) -> Path:
        return expand_user_path(self.config.out).resolve()

    @cached_property
    def source(self) -> HouseSource:
        return open_house_source(self.config.house, self.config.split)

    @cached_property
    def catalog(self) -> Catalog:
        return build_run_catalog(self.library_assets)

    def write_library_assets(self) -> None:
        for assets in self.library_assets:
            assets.write_files(self.root / layout.ASSETS_DIRECTORY)

    def iter_attempt_indices(self, start_index: int) -> Iterable[int]:
        return count(start_index) if self.source.house_count is None else range(start_index, self.source.house_count)

    @cached_property
    def episode_settings(self) -> EpisodeSettings:
        """The settings that affect episode content, in the form that the manifest stores."""
        house = self.config.house.model_dump(mode="json") | {"fingerprint": self.source.fingerprint}
        if house.get("path"):
            house["path"] = os.path.relpath(expand_user_path(house["path"]).resolve(), self.root)
        library = None
        if self.config.object_library:
            library = LibrarySettings(
                path=os.path.relpath(expand_user_path(self.config.object_library).resolve(), self.root),
                categories={assets.record.category: assets.fingerprint for assets in self.library_assets},
            )
        return EpisodeSettings(
            house=house,
            split=None if (house["source"], self.config.split) == ("builtin", "test") else self.config.split,
            object_library=library,
            pace=self.config.pace,
            tries_per_house=self.config.tries_per_house,
            family=self.generator.config.model_dump(mode="json"),
        )

    @cached_property
    def dataset_id(self) -> str:
        return compute_dataset_id(self.generator.revision, self.generator_name, self.episode_settings)

    def format_replay_command(self, attempt: int, retry: int, overrides: Iterable[str] | None = None) -> str:
        """Return the shell command that reruns plan `retry` of house `attempt`. `overrides` replace the run's."""
        arguments = [*(self.overrides if overrides is None else overrides), f"replay=[{attempt},{retry}]"]
        return f"{self.generator.command or f'datagen generate {self.generator_name}'} {shlex.join(arguments)}"
