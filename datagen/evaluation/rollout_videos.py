"""Writes the videos of a rollout, and the record next to them that the inspector reads."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, PositiveInt

from datagen import registry
from datagen.dataset.parsing import read_json
from datagen.dataset.schema import Row
from datagen.errors import UserError
from datagen.evaluation.provenance import Provenance, check_provenance
from datagen.render.config import RenderConfig
from datagen.utils.files import wrap_disk_errors, write_model_json

if TYPE_CHECKING:
    from datagen.env.rollout import RolloutResult
    from datagen.sim.scene import Scene

ROLLOUT_RECORD_FILE = "rollout.json"  # written last
BASE_POSE_STRIDE = 5  # frames between the base poses that are stored for the floor plan


class RolloutVideoRecord(BaseModel, frozen=True, allow_inf_nan=False):
    query_id: str
    dataset_id: str
    cue: str
    solved: bool
    stop: str
    steps: int
    verdict: dict[str, Any]
    n_frames: PositiveInt
    base: list[tuple[float, float, float]]  # x, y and yaw, every `BASE_POSE_STRIDE` frames
    provenance: Provenance | None = None  # None in records of version 0.2.0


@dataclass(frozen=True)
class RolloutVideoWriter:
    """Renders every rollout of one run into a separate subdirectory of `directory`."""

    directory: Path
    render_config: RenderConfig
    provenance: Provenance

    def check_directory(self, ignored_fields: Collection[str] = ()) -> None:
        """Raise a `UserError` if `directory` holds videos of another run, or cannot be written."""
        remedy = "Choose another directory with --films, or delete this one"
        for path in sorted(self.directory.glob(f"*/{ROLLOUT_RECORD_FILE}")):
            stored = read_json(path, RolloutVideoRecord).provenance
            if stored is None:
                raise UserError(f"{self.directory} holds films that do not record what produced them. {remedy}")
            check_provenance(stored, self.provenance, self.directory, remedy=remedy, ignored_fields=ignored_fields)
        nearest_existing = next(path for path in (self.directory, *self.directory.parents) if path.exists())
        try:
            TemporaryFile(dir=nearest_existing).close()
        except OSError as error:
            raise UserError(f"films={self.directory} cannot be written ({error.strerror}); choose another") from None

    def write_videos(self, scene: Scene, row: Row, rollout_result: RolloutResult, verdict: BaseModel) -> None:
        """Write the videos of `rollout_result`, and then the record that marks them as complete."""
        from datagen.render.episode_videos import render_episode

        record = RolloutVideoRecord(
            query_id=row.query_id,
            dataset_id=row.dataset_id,
            cue=row.cue,
            solved=registry.get_family(row.family).is_solved("execution", row, verdict),
            stop=rollout_result.stop_reason,
            steps=rollout_result.step_count,
            verdict=verdict.model_dump(mode="json"),
            n_frames=len(rollout_result.qpos),
            base=rollout_result.qpos[::BASE_POSE_STRIDE, :3].round(3).tolist(),
            provenance=self.provenance,
        )
        row_directory = self.directory / row.query_id.replace(":", "-")
        with wrap_disk_errors(row_directory):
            (row_directory / ROLLOUT_RECORD_FILE).unlink(missing_ok=True)
            render_episode(scene, rollout_result.qpos, {}, row_directory, self.render_config)
            write_model_json(row_directory / ROLLOUT_RECORD_FILE, record)
