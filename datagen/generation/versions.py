"""The versions of the software that wrote a dataset."""

import logging
import platform
from importlib.metadata import version
from pathlib import Path

from datagen.dataset import layout
from datagen.dataset.manifest import FORMAT_VERSION, Manifest
from datagen.dataset.reader import Dataset
from datagen.utils.files import write_model_json
from datagen.utils.plugins import get_plugin_versions

logger = logging.getLogger(__name__)

PACKAGE_NAME = "robot-memory-datagen"
UNKNOWN_VERSION = "unknown"
# Every distribution whose version can change the bytes of an episode, an asset or an image.
RECORDED_PACKAGES = (
    PACKAGE_NAME,
    "av",
    "fast-simplification",  # Called by trimesh, to simplify the robot's meshes.
    "gymnasium-robotics",  # Supplies the robot's meshes.
    "h5py",
    "llvmlite",
    "mujoco",
    "networkx",
    "numba",
    "numpy",
    "pillow",
    "pydantic",
    "scipy",
    "shapely",
    "trimesh",
    "zlib-ng",
)


def get_installed_versions() -> dict[str, str]:
    package_versions = {name: version(name) for name in RECORDED_PACKAGES}
    return {"python": platform.python_version()} | package_versions | get_plugin_versions()


def create_manifest() -> Manifest:
    """Return a manifest with the installed versions and no runs."""
    installed = get_installed_versions()
    return Manifest(
        format_version=FORMAT_VERSION,
        package_version=installed[PACKAGE_NAME],
        mujoco_version=installed["mujoco"],
        software_versions={name: (installed_version,) for name, installed_version in installed.items()},
    )


def record_versions(root: Path) -> None:
    """Add the installed versions to the manifest of the locked `root`, before episodes or images are added to it.

    A new version is logged and not refused: every episode is validated by itself, so a mixed dataset is correct.
    """
    manifest = Dataset.open(root).manifest
    recorded = dict(manifest.software_versions)
    recorded.setdefault(PACKAGE_NAME, (manifest.package_version,))
    recorded.setdefault("mujoco", (manifest.mujoco_version,))
    changes = []
    for name, installed_version in get_installed_versions().items():
        earlier_versions = recorded.get(name, (UNKNOWN_VERSION,))
        if installed_version not in earlier_versions:
            recorded[name] = (*earlier_versions, installed_version)
            changes.append(f"{name} {earlier_versions[-1]} -> {installed_version}")
    if changes:
        logger.warning(
            "%s may have been started with other software versions (%s). The data stays valid, but may differ "
            "from that of a single run with the same seed; %s lists all versions used",
            root,
            ", ".join(changes) if manifest.software_versions else "it did not record them",
            layout.MANIFEST_FILE,
        )
        write_model_json(root / layout.MANIFEST_FILE, manifest.model_copy(update={"software_versions": recorded}))
