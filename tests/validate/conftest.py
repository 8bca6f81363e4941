import pytest

from tests.validate.dataset_editor import DatasetEditor, copy_with_hard_links


@pytest.fixture
def create_editor(tmp_path):
    """Return a function that copies the dataset at `root` and returns a `DatasetEditor` for the copy."""

    def copy_and_open(root, family="resume", row_priority=None):
        return DatasetEditor(copy_with_hard_links(root, tmp_path / "edited"), family, row_priority)

    return copy_and_open
