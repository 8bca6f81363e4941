"""Markdown that also lines up as plain text."""

from collections.abc import Sequence

from tabulate import tabulate


def format_markdown_table(header: Sequence[str], body_rows: Sequence[Sequence[str]]) -> str:
    """Return a GitHub-flavored table. Cells are written as given, so the caller must escape untrusted text."""
    return tabulate(body_rows, header, tablefmt="github", disable_numparse=True)
