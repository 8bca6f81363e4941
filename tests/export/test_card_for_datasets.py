"""Dataset card fields that Hugging Face `datasets` relies on. dev/check_exports.py tests with the package itself."""

import yaml

from datagen import registry
from datagen.dataset.reader import Dataset
from datagen.generation.dataset_card import write_dataset_card


def write_and_read_card_config(root):
    write_dataset_card(Dataset.open(root), [(registry.get_generator("resume"), registry.get_family("resume"))])
    (config,) = yaml.safe_load((root / "README.md").read_text("utf-8").split("---\n")[1])["configs"]
    return config


def test_card_config_changes_with_rows_to_invalidate_caches(short_root, copy_dataset):
    root = copy_dataset(short_root)
    before = write_and_read_card_config(root)
    path = root / "eval/resume/queries.jsonl"
    assert write_and_read_card_config(root) == before
    path.write_bytes(path.read_bytes().replace(b"cut_", b"cot_"))
    assert write_and_read_card_config(root) != before


def test_card_omits_empty_split(short_root, copy_dataset):
    root = copy_dataset(short_root)
    assert [data_file["split"] for data_file in write_and_read_card_config(root)["data_files"]] == ["test", "ablation"]
    (root / "eval/resume/queries_ablation.jsonl").write_bytes(b"")
    assert [data_file["split"] for data_file in write_and_read_card_config(root)["data_files"]] == ["test"]
