"""Measures where the deciding moments of continuous contexts lie: the last evidence of each rule before each cut."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import median

from datagen.constants import FPS
from routine_gen.evidence import group_by_class
from routine_gen.schedule import compute_max_quarter_fraction
from routine_gen.schema import RoutineRow


def describe_spread(rows: Sequence[RoutineRow]) -> str:
    """Return a sentence on the fullest quarter of any episode of `rows`, and on the gaps from evidence to query."""
    moments_by_episode: dict[str, set[tuple[int, int]]] = defaultdict(set)  # (evidence frame, cut frame)
    for row in rows:
        for evidence in group_by_class(row.evidence).values():
            moments_by_episode[row.episode].add((evidence[-1].end_frame, row.context_frames[1]))
    fractions = []
    gaps_min = []
    for moments in moments_by_episode.values():
        evidence_frames, cut_frames = zip(*moments, strict=True)
        fractions.append(compute_max_quarter_fraction(evidence_frames, max(cut_frames)))
        gaps_min += [(cut_frame - frame) / FPS / 60 for frame, cut_frame in moments]
    return (
        f"No quarter of an episode holds more than {max(fractions):.0%} of its deciding moments. They precede their "
        f"queries by {min(gaps_min):.0f} to {max(gaps_min):.0f} minutes, with a median of {median(gaps_min):.0f}."
    )
