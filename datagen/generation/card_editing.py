"""In-place updates of a dataset card's generated parts, which leave all other text as the user saved it."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import yaml

_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(?P<header>.*?)^---[ \t]*(?:\n|\Z)", re.DOTALL | re.MULTILINE)
_TABLE = re.compile(r"(?:^\|.*(?:\n|\Z))+", re.MULTILINE)


def split_front_matter(card: str) -> tuple[str, str]:
    """Return the YAML header of `card`, which is empty if it has none, and its Markdown body."""
    match = _FRONT_MATTER.match(card)
    return (match["header"], card[match.end() :]) if match else ("", card)


def read_config_entries(header: str, key: str) -> dict[str | None, dict[str, Any]]:
    """Return the entries of the list `key` in `header`, by `config_name`. Raises `YAMLError` if it is malformed."""
    values = yaml.safe_load(header) or {}
    if not isinstance(values, dict):
        raise yaml.YAMLError("the header must consist of `key: value` lines")
    entries = values.get(key) or []
    if not isinstance(entries, list):
        entries = [entries]
    if not all(isinstance(entry, dict) for entry in entries):
        raise yaml.YAMLError(f"`{key}` in the header must be a list of mappings")
    return {entry.get("config_name"): entry for entry in entries}


def update_config_entries(header: str, key: str, generated_entries: Sequence[dict[str, Any]]) -> str:
    """Merge `generated_entries` into the list `key` of `header`. The user's own entries and fields are kept."""
    existing = read_config_entries(header, key)
    merged = {entry["config_name"]: existing.get(entry["config_name"], {}) | entry for entry in generated_entries}
    merged |= {name: entry for name, entry in existing.items() if name not in merged}
    if merged == existing:
        return header
    block = yaml.safe_dump({key: list(merged.values())}, sort_keys=False)
    document = yaml.compose(header)
    for key_node, value_node in document.value if document else ():
        if key_node.value == key:
            end = header.index("\n", _find_node_end(value_node) - 1) + 1
            return header[: key_node.start_mark.index] + block + header[end:]
    return header + block


def _find_node_end(node: yaml.Node) -> int:
    """Return the offset after the last value in `node`. A block's `end_mark` would include the comments below it."""
    while isinstance(node, yaml.CollectionNode) and not node.flow_style:
        node = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
    return int(node.end_mark.index)


def find_table(body: str, cell_text: str) -> re.Match[str] | None:
    """Return the first Markdown table in `body` that contains `cell_text`."""
    return next((table for table in _TABLE.finditer(body) if cell_text in table[0]), None)


def update_table_rows(table: str, values: Mapping[str, str]) -> str:
    """Set the second cell of each row of `table` whose first cell is a key of `values`."""
    rows = [row.split("|") for row in table.split("\n")]
    for cells in rows:
        value = values.get(cells[1].strip()) if len(cells) > 2 else None
        if value is not None and cells[2].strip() != value:
            cells[2] = f" {value} "
    return "\n".join("|".join(cells) for cells in rows)


def insert_section(body: str, section: str, next_headings: Sequence[str]) -> str:
    """Insert `section` before the first of `next_headings` that `body` has, or else at its end."""
    for heading in next_headings:
        before, separator, after = body.partition(f"\n{heading}\n")
        if separator:
            return f"{before}\n{section}\n{separator}{after}"
    return f"{body.rstrip()}\n\n{section}\n"
