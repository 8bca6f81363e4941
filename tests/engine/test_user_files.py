"""Generation keeps the user's files, and the user's edits of the dataset card."""

import pytest
import yaml

from datagen import registry
from datagen.api import UserError, generate_dataset
from datagen.dataset.reader import Dataset
from datagen.generation.dataset_card import write_dataset_card
from tests.engine.test_python_api import SHORT_SETTINGS
from tests.generating import get_modification_times


def add_user_edits(card):
    card = card.replace("pretty_name: Robot memory benchmark", "license: mit  # approved\npretty_name: Küche", 1)
    card = card.replace("dataset_info:", "# Columns\ndataset_info:", 1)
    card = card.replace("| Seeds |", "| Contact | our lab |\n| Seeds |", 1)
    card = card.replace("\n## Use\n", "\nOur remark on the audit.\n\n## Use\n", 1)
    return card + "\n## Citation\n\n@misc{ours, note = {$5}}\n"


def update_card(root, family_names=("resume",), new_audits=None):
    generator_families = [(registry.get_generator(name), registry.get_family(name)) for name in family_names]
    write_dataset_card(Dataset.open(root), generator_families, new_audits)
    return (root / "README.md").read_text(encoding="utf-8")


def test_edits_survive_repetition_and_extension(short_root, copy_dataset):
    root = copy_dataset(short_root)
    card_path = root / "README.md"
    original_card = card_path.read_text()
    card_path.write_text(add_user_edits(original_card), encoding="utf-8-sig", newline="\r\n")
    (root / "eval/resume/README.md").write_text("Our notes on the fields.")
    modification_times = get_modification_times(root)
    generate_dataset("resume", out=root, **SHORT_SETTINGS)
    assert get_modification_times(root) == modification_times

    generate_dataset("resume", out=root, **SHORT_SETTINGS | {"n_episodes": 2})
    updated_card = card_path.read_text(encoding="utf-8")
    card_path.unlink()
    new_card = update_card(root)
    assert "| Episodes | 2 |" in new_card
    assert updated_card == add_user_edits(new_card)
    assert (root / "eval/resume/README.md").read_text() == "Our notes on the fields."


@pytest.mark.parametrize("first_family", ["resume", "routine"])
def test_added_family_gives_the_card_of_a_new_dataset(first_family, dataset_root, copy_dataset):
    root = copy_dataset(dataset_root)
    (root / "README.md").unlink()
    update_card(root, [first_family])
    assert update_card(root, ["resume", "routine"]) == (dataset_root / "README.md").read_text()


def test_user_config_entries_and_fields_are_kept(short_root, copy_dataset):
    root = copy_dataset(short_root)
    (root / "README.md").write_text(
        "---\nconfigs: [{config_name: resume, default: true}, {config_name: ours}]\nlicense: mit\n---\nOur text.\n"
    )
    _, header_text, body = update_card(root).split("---\n", 2)
    header = yaml.safe_load(header_text)
    generated_config, user_config = header["configs"]
    assert generated_config["default"] and generated_config["data_files"]
    assert (user_config, header["license"], body) == ({"config_name": "ours"}, "mit", "Our text.\n")


def test_readme_without_header_is_extended(short_root, copy_dataset):
    root = copy_dataset(short_root)
    (root / "README.md").write_text("Our text.")
    card = update_card(root)
    assert "---\nOur text.\n\n## Resume\n" in card
    assert update_card(root) == card


def test_edited_audit_is_kept_and_reported(short_root, copy_dataset, caplog):
    root = copy_dataset(short_root)
    edited_card = (root / "README.md").read_text().replace("| Solver", "| Method")
    (root / "README.md").write_text(edited_card)
    assert update_card(root, new_audits={"resume": "A new audit."}) == edited_card
    assert "is now out of date" in caplog.text


@pytest.mark.parametrize("content", [b"---\nlicense: [mit\n---\n", b"---\n- mit\n---\n", "Küche".encode("cp1252")])
def test_unreadable_card_is_reported_and_kept(content, short_root, copy_dataset):
    root = copy_dataset(short_root)
    (root / "README.md").write_bytes(content)
    with pytest.raises(UserError, match=r"README\.md"):
        update_card(root)
    assert (root / "README.md").read_bytes() == content


@pytest.mark.parametrize("path", [".work/cluster/notes.txt", "replays/notes.txt", "assets/logo.png"])
@pytest.mark.parametrize("mode", [{}, {"replay": (0, 0)}])
def test_directory_with_reserved_names_is_not_adopted(path, mode, tmp_path):
    (tmp_path / path).parent.mkdir(parents=True)
    (tmp_path / path).write_text("the user's file")
    modification_times = get_modification_times(tmp_path)
    with pytest.raises(UserError, match="is not a dataset"):
        generate_dataset("resume", out=tmp_path, **SHORT_SETTINGS, **mode)
    assert get_modification_times(tmp_path) == modification_times


def test_user_file_in_the_directory_of_an_empty_run_is_kept(tmp_path, monkeypatch):
    monkeypatch.setattr("datagen.world.sources.BuiltinSource.house_count", 0)
    notes = tmp_path / "runs/resume_13/notes.txt"
    with pytest.raises(UserError, match="episodes are missing"):
        generate_dataset("resume", out=tmp_path, **SHORT_SETTINGS)
    notes.write_text("the user's file")
    with pytest.raises(UserError, match="episodes are missing"):
        generate_dataset("resume", out=tmp_path, **SHORT_SETTINGS)
    assert notes.exists()
