"""Finds the houses that two dataset roots share, by content instead of by name."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path

from pydantic import TypeAdapter

from datagen.dataset import layout
from datagen.dataset.manifest import PlanReport
from datagen.dataset.parsing import CorruptFileError, read_json
from datagen.dataset.reader import Dataset
from datagen.errors import RejectionError, UserError
from datagen.world.house import House
from datagen.world.sources import SourceConfig, open_house_source
from datagen.world.sources.splits import compute_house_identity


def find_shared_houses(root: Path, other_root: Path) -> list[tuple[str, str]]:
    """Return, for every house in both roots, its name in `root` and its name in `other_root`."""
    names = _load_names_by_identity(root)
    other_names = _load_names_by_identity(other_root)
    return [(name, other_names[identity]) for identity, name in names.items() if identity in other_names]


def _load_names_by_identity(root: Path) -> dict[str, str]:
    readers = Dataset.open(root).list_episode_readers() if (root / layout.MANIFEST_FILE).is_file() else []
    houses = chain((reader.load_house() for reader in readers), _load_planned_houses(root))
    names = {compute_house_identity(house): house.name for house in houses}
    if not names:
        raise UserError(f"{root} holds no episodes or plans. Pass the generator's `out` directory")
    return names


def _load_planned_houses(root: Path) -> Iterator[House]:
    """Yield the houses tried for the plans under `root`. Plans store only names, so the source is opened again."""
    for path in root.glob(f"{layout.get_eval_path('*')}/{layout.PLAN_REPORT_FILE}"):
        report = read_json(path, PlanReport)
        source = open_house_source(
            TypeAdapter(SourceConfig).validate_python(report.config.get_source_config(root)), report.config.split
        )
        if source.fingerprint != report.config.house["fingerprint"]:
            raise CorruptFileError(path, "the house files have changed since these plans were made; plan again")
        for house_index in range(report.houses):
            with suppress(RejectionError):
                yield source.load_house(report.seed, house_index)
