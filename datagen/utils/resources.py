"""The settings that choose local workers or a Slurm cluster. Their defaults are in conf/cluster/."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field, field_validator

PositiveCount = Annotated[int, Field(strict=True, ge=1)]
SingleLineString = Annotated[str, Field(pattern=r"^[^\r\n]*$")]  # Written into an #SBATCH line.


class LocalConfig(BaseModel, frozen=True, extra="forbid"):
    executor: Literal["none"] = "none"


class ClusterConfig(BaseModel, frozen=True, extra="forbid"):
    executor: Literal["slurm", "local"]
    jobs: PositiveCount
    cores: PositiveCount
    gpus: Annotated[int, Field(strict=True, ge=0)]
    gb_per_core: Annotated[float, Field(gt=0)] | None
    minutes: PositiveCount
    partition: SingleLineString | None = Field(coerce_numbers_to_str=True)
    account: SingleLineString | None = Field(coerce_numbers_to_str=True)
    sbatch: dict[Annotated[str, Field(pattern=r"^[\w-]+$")], SingleLineString | int | bool]

    @field_validator("sbatch")
    @classmethod
    def _reject_cpus_per_task(cls, options: dict[str, object]) -> dict[str, object]:
        if {"cpus_per_task", "cpus-per-task"} & options.keys():
            raise ValueError("set cluster.cores in place of cpus_per_task")
        return options


class ResourceConfig(BaseModel, frozen=True, extra="forbid"):
    """Local workers or a cluster. These settings never affect the generated data."""

    workers: Annotated[PositiveCount, Field(le=4096)] | None = None
    cluster: Annotated[LocalConfig | ClusterConfig, Field(discriminator="executor")] = LocalConfig()
