"""The output for a seed and config changes only with `Generator.revision`, so a dataset never mixes revisions."""

import hashlib
import json

import h5py
import pytest

from datagen import registry

# By revision and context type: (label hash, mean absolute action). Add new revisions; never edit existing ones.
EXPECTED_FINGERPRINTS = {
    2: {
        "type1": ("9119455556eeccdd", 1.562523),
        "type2": ("f8cd0e3556a19bca", 1.716917),
        "type3": ("7a75d02fcc6397f0", 1.781929),
    },
    3: {
        "type1": ("e90df505d0345de2", 1.564066),
        "type2": ("3222e620f649cc5d", 1.717798),
        "type3": ("32a7125bf7dd53ac", 1.747372),
    },
    4: {
        "type1": ("da4cc17087cc1efd", 1.635908),
        "type2": ("07de6dd1e1890797", 1.717798),
        "type3": ("481c95d501ab30a1", 1.747372),
    },
    5: {"type1": ("3cf6a4211c5d40b3", 1.635908), "type2": ("24c913e170a087da", 1.743732)},
}
# The routine fixture has the pool that was the default when its hash was recorded. That now counts as `level=custom`,
# which changes its `dataset_id` and nothing else.
DATASET_ID_REPLACEMENT = (b"67c032e9", b"cca9eb5c")


def compute_fingerprint(episodes_directory):
    """Return the label hash and the mean absolute action of the episodes in `episodes_directory`.

    The hash excludes floats, because their last digits differ between processors.
    """
    digest = hashlib.sha256()
    action_magnitudes = []
    for episode_directory in sorted(episodes_directory.iterdir()):
        for name in ("house.json", "subtasks.json", "rows.json"):
            content = (episode_directory / name).read_bytes().replace(*DATASET_ID_REPLACEMENT)
            labels = json.loads(content, parse_float=lambda _: None)
            digest.update(json.dumps(labels).encode())
        with h5py.File(episode_directory / "traj.h5") as trajectory:
            action_magnitudes.append(abs(trajectory["action"][:]).mean())
    return digest.hexdigest()[:16], float(sum(action_magnitudes) / len(action_magnitudes))


@pytest.mark.parametrize(
    ("root_fixture", "name"), [("rearrange_root", "rearrange"), ("dataset_root", "resume"), ("dataset_root", "routine")]
)
def test_episodes_change_only_with_the_revision(root_fixture, name, request):
    generator = registry.get_generator(name)
    context_type = generator.context_type
    expected_hash, expected_magnitude = EXPECTED_FINGERPRINTS[generator.revision][context_type]
    label_hash, action_magnitude = compute_fingerprint(
        request.getfixturevalue(root_fixture) / "contexts" / context_type
    )
    assert label_hash == expected_hash
    assert action_magnitude == pytest.approx(expected_magnitude, rel=1e-4)
