"""The paths of the pages, relative to the site's directory. Templates convert them to links with `get_page_url`."""

import re

SITE_DIRECTORY = "inspector"  # Under the dataset root, unless --out is given.
INDEX_PAGE = "index.html"


def get_episode_page_path(family: str, episode: str) -> str:
    return f"{family}/{_sanitize_file_name(episode)}.html"


def get_twins_page_path(family: str, first_twin: str) -> str:
    return f"{family}-twins/{_sanitize_file_name(first_twin)}.html"


def _sanitize_file_name(name: str) -> str:
    """Replace path separators in `name`, so that a name from a manifest cannot escape the site's directory."""
    return re.sub(r"[/\0]", "_", name)
