"""`pack_routine` plans again, and runs only if the result equals what `prestage_routine` wrote."""

import pytest

from datagen.errors import UserError
from datagen.generation.planning import verify_prestaged_plans
from datagen.generation.spec_loading import load_spec
from datagen.routine import PACK_PROGRAM, PRESTAGE_PROGRAM
from datagen_tools.generate import main
from tests.generating import get_modification_times

OVERRIDES = ("seed=5", "n_episodes=2", "workers=1", "video=false")


@pytest.fixture(scope="module")
def prestaged_root(tmp_path_factory):
    root = tmp_path_factory.mktemp("prestaged")
    assert main(PRESTAGE_PROGRAM, [*OVERRIDES, f"out={root}"]) == 0
    return root


def test_pack_rejects_edited_plans(prestaged_root, copy_dataset, capsys):
    root = copy_dataset(prestaged_root)
    plans = root / "runs/routine_5/plans.jsonl"
    first_row, *other_rows = plans.read_text().splitlines(keepends=True)
    plans.write_text("".join([first_row, *other_rows[1:]]))
    modification_times = get_modification_times(root)
    assert main(PACK_PROGRAM, [f"out={root}", "workers=1"]) == 2
    assert f"row 2 of {plans} differs" in capsys.readouterr().err
    assert get_modification_times(root) == modification_times


def test_verification_ignores_line_endings_but_not_a_missing_row(prestaged_root, copy_dataset):
    root = copy_dataset(prestaged_root)
    plans = root / "runs/routine_5/plans.jsonl"
    rows = plans.read_text().splitlines()
    spec = load_spec("routine", [*OVERRIDES, f"out={root}"])
    plans.write_text("\r\n".join(rows), encoding="utf-8-sig")
    verify_prestaged_plans(spec, plans.parent, 2)
    plans.write_text("\n".join(rows[:-1]))
    with pytest.raises(UserError, match=f"row {len(rows)} of"):
        verify_prestaged_plans(spec, plans.parent, 2)
