"""Expansion of user-supplied paths."""

from pathlib import Path

from datagen.errors import UserError


def expand_user_path(path: Path | str) -> Path:
    """Return `path` with a leading `~` or `~user` replaced by that home directory."""
    try:
        return Path(path).expanduser()
    except RuntimeError:
        raise UserError(f"{path} starts with a home directory that does not exist; write the path in full") from None
