"""Audits routine rows with memoryless solvers. A class has two receptacles, so chance is 1/2 per rule."""

from collections.abc import Iterable, Sequence

from datagen.core.measurements import AuditMeasurements, BaselineResult
from datagen.dataset.reader import Dataset
from routine_gen.audit import evidence_spread, memoryless_baselines, stale_baselines, twin_leakage
from routine_gen.audit.memoryless_baselines import AuditCase
from routine_gen.config import RoutineConfig
from routine_gen.schema import RoutinePlannedRow, RoutineRow, RoutineSubtasks

_REGENERATE_REMEDY = "Generate the dataset again with this version."
_REVISION_1_LEAKS = (
    "a policy can open a receptacle and find the evidence, which revision 1 left in the start state. "
    f"{_REGENERATE_REMEDY}",
    "revision 1 ends on its last evidence, so the last command, the last frames and the length tell a rule. "
    f"{_REGENERATE_REMEDY}",
    f"in revision 1 one rule tells the other, so a blind guess gets half of the `stateful` rows. {_REGENERATE_REMEDY}",
)


def audit_planned_rows(rows: Iterable[RoutinePlannedRow], config: RoutineConfig) -> AuditMeasurements:
    """Evaluate the text-only baselines on the planned `rows`."""
    cases = []
    episodes = set()
    for row in rows:
        cases.append(AuditCase.from_row(row, row.commands[-1]))
        episodes.add(row.query_id.rpartition(":")[0])
    note = "Plans have no frames, states or pictures to compare."
    return AuditMeasurements(len(episodes), _evaluate_text_baselines(cases, config), [note])


def audit_episodes(dataset: Dataset, config: RoutineConfig) -> AuditMeasurements:
    """Evaluate the text-only baselines and the twin leakage bounds on the routine rows of `dataset`."""
    cases = []
    row_features = []
    last_commands = {}
    context_features = {}
    rows = list(dataset.read_rows("routine", RoutineRow))
    for row in rows:
        reader = dataset.get_reader_for_row(row)
        cut_frame = row.context_frames[1]
        cut = row.episode, cut_frame
        if cut not in context_features:
            subtasks = reader.load_subtasks(RoutineSubtasks)
            last_commands[cut] = [command.text for command in subtasks.commands if command.frame < cut_frame][-1]
            context_features[cut] = twin_leakage.extract_context_features(reader, subtasks, cut_frame)
        cases.append(AuditCase.from_row(row, last_commands[cut]))
        row_features.append(context_features[cut] | twin_leakage.extract_row_features(row, reader))
    results = [*_evaluate_text_baselines(cases, config), *twin_leakage.evaluate_twin_leakage(cases, row_features)]
    notes = [evidence_spread.describe_spread(rows)] if config.continuous and rows else []
    if any(twin_leakage.QUERY_IMAGES_FEATURE not in features for features in row_features):
        notes.append("Rows without query pictures are left out of the picture test; `datagen render` adds them.")
    has_revision_1 = any(run.revision == 1 for run in dataset.manifest.get_runs("routine"))
    episode_count = len({row.episode for row in rows})
    return AuditMeasurements(episode_count, results, notes, _REVISION_1_LEAKS if has_revision_1 else ())


def _evaluate_text_baselines(cases: Sequence[AuditCase], config: RoutineConfig) -> list[BaselineResult]:
    return [
        *memoryless_baselines.evaluate_memoryless_baselines(cases, config.pool),
        *stale_baselines.evaluate_stale_baselines(cases, config),
    ]
