import gzip
import json
from itertools import combinations
from pathlib import Path

import pytest
import yaml

from datagen.dataset.reader import Dataset
from datagen.errors import UserError
from datagen.validation.house_overlap import find_shared_houses
from datagen.world.sources import BuiltinConfig, ProcthorConfig, open_house_source
from datagen.world.sources.splits import compute_house_identity
from tests.generating import SHORT_RUN, run_generator, run_program
from tests.houses.small_procthor import encode_jsonl, make_small_house

SPLITS = "train", "val", "test"
RELEASED_ROOT = Path(__file__).parents[1] / "data" / "version_1"


def make_widened_house(extra_width):
    house = make_small_house()
    for corner in house["rooms"][0]["floorPolygon"][3:]:
        corner["x"] += extra_width
    return house | {"objects": []}


def collect_identities(source, seed, count):
    return {compute_house_identity(source.load_house(seed, attempt)) for attempt in range(source.house_count or count)}


def collect_builtin_identities(split):
    source = open_house_source(BuiltinConfig(), split)
    return set().union(*(collect_identities(source, seed, 5) for seed in range(3)))


def collect_identities_by_split(path, seed):
    """Return the house identities of `path` for each split, and for all houses under the key None."""
    config = ProcthorConfig(path=str(path))
    return {split: collect_identities(open_house_source(config, split), seed, 0) for split in (*SPLITS, None)}


def test_builtin_splits_are_disjoint():
    assert len(set.union(*map(collect_builtin_identities, SPLITS))) == 45


def test_default_builtin_split_is_test():
    assert collect_identities(open_house_source(BuiltinConfig()), 0, 5) < collect_builtin_identities("test")


def test_procthor_split_is_independent_of_file_and_furniture(tmp_path):
    houses = [make_widened_house(i / 100) for i in range(40)]
    (tmp_path / "a.jsonl").write_bytes(encode_jsonl(houses))
    reordered_houses = [
        house | {"objects": make_small_house()["objects"][:1], "rooms": house["rooms"][::-1]} for house in houses[::-1]
    ]
    (tmp_path / "test.json.gz").write_bytes(
        gzip.compress(json.dumps(reordered_houses, sort_keys=True, indent=1).encode())
    )
    expected = collect_identities_by_split(tmp_path / "a.jsonl", seed=0)
    assert collect_identities_by_split(tmp_path / "test.json.gz", seed=1) == expected


def test_procthor_splits_partition_houses_with_most_in_train(tmp_path):
    (tmp_path / "a.jsonl").write_bytes(encode_jsonl([make_widened_house(i / 100) for i in range(40)]))
    identities = collect_identities_by_split(tmp_path / "a.jsonl", seed=0)
    splits = [identities[split] for split in SPLITS]
    assert len(identities[None]) == 40
    assert set.union(*splits) == identities[None]
    assert all(first.isdisjoint(second) for first, second in combinations(splits, 2))
    assert len(identities["train"]) > 24


def test_empty_split_is_rejected(tmp_path):
    (tmp_path / "one.json").write_text(json.dumps(make_small_house()))
    with pytest.raises(UserError, match="falls into split="):
        for split in SPLITS:
            open_house_source(ProcthorConfig(path=str(tmp_path / "one.json")), split)


def test_audit_detects_house_shared_with_released_dataset(tmp_path):
    (released_run,) = Dataset.open(RELEASED_ROOT).manifest.runs
    run_generator(
        "resume", tmp_path / "plans", f"seed={released_run.seed}", "n_episodes=1", "plan_only=true", "workers=1"
    )
    result = run_program("datagen", "audit", tmp_path / "plans", "--against", RELEASED_ROOT)
    assert result.returncode == 1 and released_run.episodes[0].partition("__")[0] in result.stdout


@pytest.fixture(scope="module")
def validation_root(tmp_path_factory):
    root = tmp_path_factory.mktemp("splits") / "val"
    run_generator("resume", root, *SHORT_RUN, "video=false", "split=val")
    return root


def test_dataset_card_names_split(validation_root):
    header = yaml.safe_load((validation_root / "README.md").read_text(encoding="utf-8").split("---\n")[1])
    assert [data_file["split"] for data_file in header["configs"][0]["data_files"]] == ["validation", "ablation"]


def test_validation_and_test_datasets_share_no_houses(validation_root, short_root):
    assert not find_shared_houses(validation_root, short_root)
    assert find_shared_houses(validation_root, validation_root)


def test_adding_different_split_to_dataset_is_rejected(validation_root):
    result = run_program("resume", f"out={validation_root}", *SHORT_RUN, "video=false", "split=train")
    assert result.returncode == 2
    assert 'split is "val" there' in result.stderr
