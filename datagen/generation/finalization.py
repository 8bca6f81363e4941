"""The last steps of generation, after the rows are written: validation, audits and the dataset card."""

from collections.abc import Iterator, Sequence

from datagen import registry
from datagen.audit.limited_memory import measure_limited_memories
from datagen.audit.runner import run_audit
from datagen.dataset import layout
from datagen.dataset.reader import Dataset
from datagen.generation.dataset_card import write_dataset_card
from datagen.utils.files import write_text_atomically
from datagen.validation.checks.dataset_files import check_documents
from datagen.validation.runner import ValidationConfig, validate_dataset

# Observing an episode costs nearly as much as generating it, so the card uses a sample.
_EPISODES_PER_OBSERVED_EPISODE = 10
_MAX_OBSERVED_EPISODES = 20


def validate_run(dataset: Dataset, generator: str, seed: int, workers: int | None) -> list[str]:
    """Run the quick checks of `datagen validate` on the run of `seed`, and return a line per failed check."""
    episodes = [name for run in dataset.manifest.get_runs(generator) if run.seed == seed for name in run.episodes]
    # The card and audits are written only after validation passes, so their check is skipped.
    config = ValidationConfig(
        workers=workers, family=generator, episodes=episodes, skipped_checks=[check_documents.name]
    )
    return [check.format_summary() for check in validate_dataset(dataset.root, config).failures]


def write_audits_and_card(dataset: Dataset, changed_families: Sequence[str], workers: int | None = None) -> None:
    """Audit `changed_families`, whose rows or images changed, and write the card that includes the audits."""
    audits = dict(_format_audits(dataset, changed_families, workers))
    published_families = [
        family for family in dataset.families if dataset.get_eval_file(family, layout.STATS_FILE).exists()
    ]
    if published_families:
        write_dataset_card(
            dataset, [(registry.get_generator(name), registry.get_family(name)) for name in published_families], audits
        )
    for family, text in audits.items():  # After the card, which is searched for the previous text of these files.
        write_text_atomically(dataset.get_eval_file(family, layout.AUDIT_FILE), text + "\n")


def _format_audits(dataset: Dataset, families: Sequence[str], workers: int | None) -> Iterator[tuple[str, str]]:
    """Yield each of `families` with its audit as Markdown, including limited memories on a sample of its episodes."""
    for generator in dict.fromkeys(map(registry.get_generator, families)):
        names = [family.name for family in generator.families if family.name in families]
        episode_count = len(dataset.list_episode_readers(generator.name))
        observed_count = min(episode_count // _EPISODES_PER_OBSERVED_EPISODE, _MAX_OBSERVED_EPISODES)
        tables = measure_limited_memories(dataset, names, observed_count, workers)
        for name in names:
            # A release has one report for each generator config. The limited memories cover all of them.
            reports = [report for report in run_audit(dataset.root, name) if report.family == name]
            reports[-1] = reports[-1].model_copy(update={"limited_memories": tables.get(name)})
            yield name, "\n\n".join(report.format_markdown().strip() for report in reports)
