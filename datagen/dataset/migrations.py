"""Support for datasets of revision 1 (release 0.1.0): how to derive what they did not store.

Fields that later revisions added are marked with `SinceRevision` in their models, and checks that apply only to later
revisions with `since_revision`. What is specific to one generator, such as the shortcuts of its old revisions, stays
in that generator's package.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal, Protocol

if TYPE_CHECKING:
    from datagen.dataset.labels import SegmentEntry
    from datagen.world.house import House, SceneObject

_CONTEXT_TYPES_BY_GENERATOR = {"resume": "type2", "routine": "type3"}
_OBJECT_SIZES_BY_CATEGORY = {  # The categories whose size has changed since revision 1.
    "Alarm_Clock": (0.074, 0.04, 0.086),
    "Book": (0.106, 0.068, 0.024),
    "Keys": (0.1, 0.05, 0.016),
    "Remote": (0.155, 0.044, 0.022),
    "Wallet": (0.1, 0.066, 0.02),
    "Watch": (0.15, 0.04, 0.016),
}
_BT709_COLORSPACE = 1  # FFmpeg's AVCOL_SPC_BT709.


class VersionedRun(Protocol):
    """The part of `ManifestRun` that migrations read. The manifest module imports this one."""

    @property
    def revision(self) -> int: ...


def add_missing_run_fields(run_fields: dict[str, Any]) -> dict[str, Any]:
    """Return a manifest's `run_fields` with `context_type` and `families`, which revision 1 did not store."""
    generator = run_fields.get("family")
    if isinstance(generator, str) and generator in _CONTEXT_TYPES_BY_GENERATOR:
        return {"context_type": _CONTEXT_TYPES_BY_GENERATOR[generator], "families": [generator]} | run_fields
    return run_fields


def get_hashed_version(run: VersionedRun, package_version: str) -> int | str:
    """Return the version in the `dataset_id` hash of `run`: its revision, or `package_version` in revision 1."""
    return run.revision if run.revision > 1 else package_version


def has_action_digests(run: VersionedRun) -> bool:
    """Return whether the episodes of `run` have an `action_digests.json`."""
    return run.revision > 1


def infer_overridden_state_ids(run: VersionedRun, state_ids: Iterable[str]) -> set[str]:
    """Return the `state_ids` that were built for a query although `states/index.json` has no override for them.

    Revision 1 stored no overrides, and built every state that is not a cut.
    """
    if run.revision != 1:
        return set()
    return {state_id for state_id in state_ids if not state_id.startswith("cut_")}


def get_skill_name(segment: SegmentEntry) -> str:
    """Return the skill of `segment`. Revision 1 stored only the instruction, whose first word names the skill."""
    return segment.skill or segment.instruction.split()[0].lower()


def get_color_matrix(colorspace: int) -> Literal["itu709", "itu601"]:
    """Return the YUV matrix for a video frame's `colorspace` tag. Revision 1 wrote BT.709; later ones write BT.601."""
    return "itu709" if colorspace == _BT709_COLORSPACE else "itu601"


def restore_legacy_specs(house: House) -> House:
    """Return `house` with the sizes of revision 1, which stored no specs, on the objects that have no spec."""
    return replace(house, objects=tuple(map(_restore_legacy_spec, house.objects)))


def _restore_legacy_spec(obj: SceneObject) -> SceneObject:
    if obj.spec or obj.category not in _OBJECT_SIZES_BY_CATEGORY:
        return obj
    # Imported here because loading the catalog is slow, and reading a manifest does not need it.
    from datagen.world.catalog_record import make_object_spec
    from datagen.world.design.parts import compute_default_grasp

    size = _OBJECT_SIZES_BY_CATEGORY[obj.category]
    return replace(obj, spec=replace(make_object_spec(obj.category), size=size, grasp=compute_default_grasp(size)))
