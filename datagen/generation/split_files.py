"""The row files that Hugging Face `datasets` loads as splits."""

import json
from contextlib import ExitStack

from datagen.dataset import layout
from datagen.dataset.reader import Dataset
from datagen.utils.files import open_atomic

_SUFFIX_BY_ROW_FILE = {layout.QUERIES_FILE: "", layout.ABLATIONS_FILE: "_ablation"}


def list_split_files(dataset: Dataset, family: str) -> dict[str, str]:
    """Return the relative path of the row file of each split of `family`, by split name. A file may be empty."""
    directory = layout.get_eval_path(family)
    splits = sorted(set(_get_split_by_dataset_id(dataset, family).values()))
    if len(splits) == 1:
        return {splits[0]: f"{directory}/{layout.QUERIES_FILE}", "ablation": f"{directory}/{layout.ABLATIONS_FILE}"}
    names = [split + suffix for suffix in _SUFFIX_BY_ROW_FILE.values() for split in splits]
    return {name: f"{directory}/{layout.SPLITS_DIRECTORY}/{name}.jsonl" for name in names}


def write_split_files(dataset: Dataset, family: str) -> None:
    """Copy the rows of `family` into one file per split, if its runs have several splits."""
    split_by_dataset_id = _get_split_by_dataset_id(dataset, family)
    if len(set(split_by_dataset_id.values())) == 1:
        return
    with ExitStack() as stack:
        files = {
            name: stack.enter_context(open_atomic(dataset.root / path))
            for name, path in list_split_files(dataset, family).items()
        }
        for row_file, suffix in _SUFFIX_BY_ROW_FILE.items():
            for line in stack.enter_context(dataset.get_eval_file(family, row_file).open("rb")):
                files[split_by_dataset_id[json.loads(line)["dataset_id"]] + suffix].write(line)


def _get_split_by_dataset_id(dataset: Dataset, family: str) -> dict[str, str]:
    return {run.dataset_id: run.config.split_name for run in dataset.manifest.get_runs(family)}
