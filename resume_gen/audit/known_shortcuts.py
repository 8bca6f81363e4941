"""Shortcuts implied by the config or the revision, which a small dataset lacks the statistical power to detect."""

from resume_gen.config import ResumeConfig
from resume_gen.schema import REVISION
from resume_gen.spare_objects import compute_best_counting_accuracy


def describe_known_shortcuts(config: ResumeConfig, revision: int = REVISION) -> list[str]:
    """Return one notice for each shortcut that data generated with `config` at `revision` is known to have."""
    notices = []
    if (config.k_src, config.k_dst) != ("balanced", "balanced"):
        accuracy = compute_best_counting_accuracy(config.k_src, config.k_dst)
        chance = compute_best_counting_accuracy("balanced", "balanced")
        notices.append(
            f"With these k_src and k_dst, a solver that only counts objects will get about {accuracy:.0%} of the "
            f"object tasks right without memory; chance is {chance:.0%}. "
            "k_src=balanced k_dst=balanced closes this shortcut."
        )
    if config.timing == "natural":
        notices.append(
            "With timing=natural a stint is as long as its units take, so a stopwatch on the commands gets about 70% "
            "of the slots right without watching. timing=balanced closes this shortcut."
        )
    if config.visit_wording == "every" and config.tasks.get("visit_rooms"):
        notices.append(
            "With visit_wording=every no command says how many rooms there are, and where the robot stands "
            "hints at how many it has entered. These slots have n_stated: false."
        )
    if revision == 1:
        notices.append(
            "In generator revision 1 the objects that the robot set down lean more than the others, so counting them "
            "gets most object tasks right without memory. Generating the dataset again closes this shortcut."
        )
    if revision == 2:
        notices.append(
            "In generator revision 2 the motion in the last minute, and the heading after a visit, hint at how many "
            "units are done. Generating the dataset again closes these shortcuts."
        )
    if revision == 3:
        notices.append(
            "In generator revision 3 the last digits of a button's position in the state file tell a first press from "
            "a later one. Generating the dataset again closes this shortcut."
        )
    if 2 <= revision <= 4 and config.timing == "balanced":
        notices.append(
            f"In generator revision {revision} the robot waits between units, so counting its bursts of motion gets "
            "most slots right without recognizing anything. Generating the dataset again closes this shortcut."
        )
    return notices
