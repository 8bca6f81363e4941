"""The dataset card and the field dictionaries."""

import hashlib
import logging
import re
from collections.abc import Mapping, Sequence
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

import yaml

from datagen.core.family import Family
from datagen.core.generator import AnyGenerator
from datagen.dataset import layout
from datagen.dataset.field_docs import build_hf_features, format_field_table
from datagen.dataset.labels import DropFields
from datagen.dataset.parsing import wrap_read_errors
from datagen.dataset.reader import Dataset
from datagen.dataset.stats import Stats
from datagen.generation import card_editing
from datagen.generation.split_files import list_split_files, write_split_files
from datagen.utils.files import write_text_atomically

logger = logging.getLogger(__name__)

_AUDIT_HEADING = "### Solvers without memory"
_USAGE_HEADING = "## Use"
_USAGE_LINE = re.compile(r'^rows = load_dataset\("path/to/this/folder", .*# or split="ablation"$', re.MULTILINE)


def write_dataset_card(
    dataset: Dataset,
    generator_families: Sequence[tuple[type[AnyGenerator], Family[Any]]],
    new_audits: Mapping[str, str] | None = None,
) -> None:
    """Create the dataset card and field dictionaries, or update the generated parts of an existing card.

    `generator_families` pairs each family in `dataset` with its generator. `new_audits` has, by family, the text
    that is about to replace its `audit.md`; the current file identifies the text to replace in the card.
    """
    for generator, family in generator_families:
        _write_field_dictionary(dataset, generator, family)
        write_split_files(dataset, family.name)
    families = [family for _, family in generator_families]
    audits = {family.name: _read_audit(dataset, family.name) for family in families} | dict(new_audits or {})
    card = _load_template("card.md").substitute(
        header=yaml.safe_dump(_build_header(dataset, families), sort_keys=False),
        families="\n\n".join(_format_section(dataset, family, audits[family.name]) for family in families),
        first_family=families[0].name,
        first_split=next(iter(list_split_files(dataset, families[0].name))),
        package_version=dataset.manifest.package_version,
        mujoco_version=dataset.manifest.mujoco_version,
    )
    path = dataset.root / layout.DATASET_CARD_FILE
    existing_card = _read_optional_text(path)
    if existing_card.strip():
        with wrap_read_errors(path, error_types=(yaml.YAMLError,)):
            card = _update_card(existing_card, card, dataset, families, audits)
    if card != existing_card:
        write_text_atomically(path, card)


def _update_card(
    card: str, generated_card: str, dataset: Dataset, families: Sequence[Family[Any]], audits: Mapping[str, str]
) -> str:
    """Return `card` with current configs, figures and audits, and with a section for each family that is new to it."""
    header, body = card_editing.split_front_matter(card)
    listed_families = card_editing.read_config_entries(header, "configs")
    for index, family in enumerate(families):
        summary_values = _get_summary_values(dataset, family)
        if table := card_editing.find_table(body, summary_values["Fields"]):
            updated_table = card_editing.update_table_rows(table[0], summary_values)
            if audits[family.name] and not _read_audit(dataset, family.name) and audits[family.name] not in body:
                updated_table += _format_first_audit(body[table.end() :], audits[family.name])
            body = body[: table.start()] + updated_table + body[table.end() :]
        elif family.name not in listed_families:
            next_headings = [*map(_format_heading, families[index + 1 :]), _USAGE_HEADING]
            section = _format_section(dataset, family, audits[family.name])
            body = card_editing.insert_section(body, section, next_headings)
        body = _replace_audit(body, dataset, family, audits[family.name])
    for usage_line in _USAGE_LINE.findall(generated_card):
        body = _USAGE_LINE.sub(usage_line, body)

    generated_header, _ = card_editing.split_front_matter(generated_card)
    for key in ("configs", "dataset_info"):
        entries = card_editing.read_config_entries(generated_header, key)
        header = card_editing.update_config_entries(header, key, list(entries.values()))
    return f"---\n{header}---\n{body}"


def _format_first_audit(following_text: str, audit: str) -> str:
    """Return the audit subsection to put after a table of figures, unless `following_text` already starts with one."""
    return "" if following_text.lstrip().startswith(_AUDIT_HEADING) else f"\n{_AUDIT_HEADING}\n\n{audit}\n"


def _replace_audit(body: str, dataset: Dataset, family: Family[Any], audit: str) -> str:
    """Replace the text of the family's current `audit.md` in `body` with `audit`, unless the user has edited it."""
    previous_audit = _read_audit(dataset, family.name)
    if previous_audit == audit:
        return body
    table = card_editing.find_table(body, _get_summary_values(dataset, family)["Fields"])
    start = table.end() if table else 0
    if previous_audit and previous_audit in body[start:] and not (previous_audit in audit and audit in body[start:]):
        return body[:start] + body[start:].replace(previous_audit, audit, 1)
    if audit not in body:
        logger.warning(
            "the %s audit in %s was edited, so it was kept and is now out of date; copy the current one from %s",
            family.name,
            dataset.root / layout.DATASET_CARD_FILE,
            dataset.get_eval_file(family.name, layout.AUDIT_FILE),
        )
    return body


def _write_field_dictionary(dataset: Dataset, generator: type[AnyGenerator], family: Family[Any]) -> None:
    """Write the family's field dictionary if it has none. A family's fields never change within a dataset."""
    path = dataset.get_eval_file(family.name, layout.FIELD_DICTIONARY_FILE)
    if _read_optional_text(path).strip():
        return
    dictionary = _load_template("fields.md").substitute(
        family=family.name,
        rows=format_field_table(family.row_model),
        dropped=format_field_table(DropFields),
        subtasks=format_field_table(generator.subtasks_model),
        stats=format_field_table(family.stats_model),
    )
    write_text_atomically(path, dictionary)


def _read_optional_text(path: Path) -> str:
    with wrap_read_errors(path):
        return path.read_text(encoding="utf-8-sig") if path.exists() else ""


def _read_audit(dataset: Dataset, family_name: str) -> str:
    return _read_optional_text(dataset.get_eval_file(family_name, layout.AUDIT_FILE)).strip()


def _load_template(name: str) -> Template:
    return Template((files(__package__) / "templates" / name).read_text(encoding="utf-8"))


def _build_header(dataset: Dataset, families: Sequence[Family[Any]]) -> dict[str, object]:
    """Return the Hugging Face metadata. Column types are declared, since they cannot be inferred from nulls."""
    return {
        "pretty_name": "Robot memory benchmark",
        "task_categories": ["robotics"],
        "language": ["en"],
        "tags": ["memory", "mujoco", "synthetic"],
        "configs": [_build_config_entry(dataset, family) for family in families],
        "dataset_info": [
            {"config_name": family.name, "features": build_hf_features(family.row_model)} for family in families
        ],
    }


def _build_config_entry(dataset: Dataset, family: Family[Any]) -> dict[str, object]:
    """Return the `configs` entry of `family`, omitting empty splits, on which `datasets` fails.

    `datasets` keys its cache by directory name and header. The row hash in `description` keeps it from returning cached
    rows of another dataset, or of this one before it was extended.
    """
    splits = []
    digest = hashlib.sha256()
    for split, path in list_split_files(dataset, family.name).items():
        with (dataset.root / path).open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
            if file.tell():
                splits.append({"split": split, "path": path})
    return {"config_name": family.name, "description": f"Rows {digest.hexdigest()[:16]}", "data_files": splits}


def _get_summary_values(dataset: Dataset, family: Family[Any]) -> dict[str, str]:
    stats = dataset.load_stats(family.name, Stats)
    runs = [run for run in dataset.manifest.get_runs(family.name) if run.episodes]
    eval_path = layout.get_eval_path(family.name)
    summary_values = {
        "Episodes": stats.contexts,
        "Rows": stats.rows,
        "Rows dropped by the oracle gate": stats.dropped.total,
        "Simulated episodes accepted": f"{stats.episodes.accepted} of {stats.episodes.simulated}",
        "Houses": ", ".join(dict.fromkeys(run.config.house["source"] for run in runs)),
        "Seeds": ", ".join(dict.fromkeys(str(run.seed) for run in runs)),
        "`dataset_id`": ", ".join(dict.fromkeys(f"`{run.dataset_id}`" for run in runs)),
        "Fields": f"[{eval_path}/{layout.FIELD_DICTIONARY_FILE}]({eval_path}/{layout.FIELD_DICTIONARY_FILE})",
    }
    return {name: str(value) for name, value in summary_values.items()}


def _format_heading(family: Family[Any]) -> str:
    return f"## {family.name.capitalize()}"


def _format_section(dataset: Dataset, family: Family[Any], audit: str) -> str:
    rows = [f"| {name} | {value} |" for name, value in _get_summary_values(dataset, family).items()]
    parts = [_format_heading(family), family.dataset_card.strip(), "\n".join(["| | |", "|---|---|", *rows])]
    if audit:
        parts += [_AUDIT_HEADING, audit]
    return "\n\n".join(parts)
