"""Every check has a corruption in `corruption_cases.py`, and detects it."""

import pytest

from datagen.core.check import ValidationLevel
from datagen.validation.runner import get_checks
from tests.validate.corruption_cases import RESUME_CASES, ROUTINE_CASES, SHARED_CASES, VIDEO_CASES

CASES_BY_FAMILY = {"resume": SHARED_CASES + RESUME_CASES, "routine": SHARED_CASES + ROUTINE_CASES}
SLOW_SHARED_CHECK_IDS = {check.name for check in get_checks("resume") if check.level > ValidationLevel.QUICK} & {
    check.name for check in get_checks("routine") if check in get_checks("resume")
}


def iter_cases():
    """Yield the test parameters. Slow checks that both families share run only on resume's shorter episodes."""
    for family, family_cases in CASES_BY_FAMILY.items():
        for index, (check, corrupt) in enumerate(family_cases):
            if family == "resume" or check not in SLOW_SHARED_CHECK_IDS:
                yield pytest.param(family, check, corrupt, id=f"{family}-{check}-{index}")


@pytest.mark.parametrize(("family", "check", "corrupt"), list(iter_cases()))
def test_check_detects_corruption(dataset_root, create_editor, family, check, corrupt):
    editor = create_editor(dataset_root, family)
    corrupt(editor)
    assert editor.get_findings(check)


@pytest.mark.parametrize(("check", "corrupt"), VIDEO_CASES)
def test_check_detects_corrupt_video_or_image(video_root, create_editor, check, corrupt):
    editor = create_editor(video_root)
    corrupt(editor)
    assert editor.get_findings(check)


@pytest.mark.parametrize("family", CASES_BY_FAMILY)
def test_every_check_has_a_corruption_case(family):
    checks = get_checks(family)
    assert sorted(check.name for check in checks) == sorted(
        {check for check, _ in CASES_BY_FAMILY[family] + VIDEO_CASES}
    )


@pytest.mark.parametrize("family", CASES_BY_FAMILY)
def test_every_check_has_a_description(family):
    assert all(check.description.endswith(".") for check in get_checks(family))
