import json

import pytest

from datagen_tools.cli import main


@pytest.fixture
def run_cli(capsys):
    """A function that runs `datagen` in this process, and returns its exit status and its JSON output."""

    def run_arguments(*arguments):
        capsys.readouterr()
        status = main([*map(str, arguments), "--json"])
        return status, json.loads(capsys.readouterr().out)

    return run_arguments
