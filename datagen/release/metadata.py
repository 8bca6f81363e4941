"""The files that describe a release: its card, its Croissant metadata, `release.json` and `SHA256SUMS`."""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel

from datagen.dataset import layout
from datagen.dataset.checksums import write_checksums
from datagen.dataset.release_info import ReleaseInfo
from datagen.generation.card_editing import split_front_matter
from datagen.release.croissant import RowFile, build_croissant
from datagen.utils.files import write_model_json, write_text_atomically

_ANSWER_KEY_NOTICE = "**This is the answer key of a hidden test set. Keep it private.**"
_VERIFICATION_SECTION = f"""## Verification

`sha256sum -c {layout.CHECKSUMS_FILE}` or `datagen validate .` checks that every file is as it was released."""
_REPRODUCTION_SENTENCE = "`datagen reproduce . --out ../copy` generates the release again, and compares the two."


def finalize_release(root: Path, info: ReleaseInfo, card: str, row_models: Mapping[str, type[BaseModel]]) -> None:
    """Write the metadata and checksums of the otherwise complete `root`.

    `card` is a dataset card whose header lists the row files, and `row_models` has the model of each config in it.
    """
    header_text, body = split_front_matter(card)
    header = yaml.safe_load(header_text) | {"pretty_name": info.name}
    if info.license:
        header["license"] = info.license
    _, _, text = body.strip().partition("\n")  # The first line is the default title.
    sections = [f"---\n{yaml.safe_dump(header, sort_keys=False)}---", *_iter_sections(info, text.strip())]
    write_text_atomically(root / layout.DATASET_CARD_FILE, "\n\n".join(sections) + "\n")
    croissant = build_croissant(root, info, list(_iter_row_files(header, row_models)))
    write_text_atomically(root / layout.CROISSANT_FILE, json.dumps(croissant, indent=1) + "\n")
    write_model_json(root / layout.RELEASE_FILE, info)
    write_checksums(root)


def _iter_sections(info: ReleaseInfo, text: str) -> Iterator[str]:
    yield "# " + re.sub(r"([\\`*_\[\]<>&#~$|])", r"\\\1", info.name)
    if info.kind == "answer_key":
        yield _ANSWER_KEY_NOTICE
    yield text
    yield _VERIFICATION_SECTION + ("" if info.kind == "hidden_test_set" else f"\n{_REPRODUCTION_SENTENCE}")
    if info.license:
        yield f"## License\n\nThe data is released under `{info.license}`."
    if info.citation:
        fence = "`" * max([3, *(len(backticks) + 1 for backticks in re.findall("`+", info.citation))])
        yield f"## Citation\n\n{fence}\n{info.citation}\n{fence}"


def _iter_row_files(header: Mapping[str, Any], row_models: Mapping[str, type[BaseModel]]) -> Iterator[RowFile]:
    for config in header["configs"]:
        for entry in config["data_files"]:
            name = config["config_name"]
            yield RowFile(f"{name}_{entry['split']}", entry["path"], row_models[name])
