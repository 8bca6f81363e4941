"""Checks of the manifest, the row files and the generated documents."""

from collections import Counter
from collections.abc import Iterator

from datagen.core.check import check, check_equal, check_fields_equal
from datagen.dataset import layout
from datagen.dataset.parsing import CorruptFileError, wrap_read_errors
from datagen.validation.family_files import FamilyFiles, ParsedLine, list_published_families, load_generator_config


@check("manifest", "dataset")
def check_manifest(family_files: FamilyFiles) -> Iterator[str]:
    """The settings in the manifest are valid, and no two episodes of a run share a house unless they are twins."""
    group_size = family_files.generator.episodes_per_group
    for (seed, _), count in Counter((run.seed, run.name) for run in family_files.runs).items():
        yield from check_equal(f"the number of runs with seed {seed}", count, 1)
    for run in family_files.runs:
        load_generator_config(run, family_files.generator, family_files.dataset.root)
        family_names = tuple(
            family.name for family in list_published_families(family_files.dataset, family_files.generator)
        )
        yield from check_fields_equal(
            run, {"families": family_names, "revision": family_files.revision}, f"seed {run.seed}: "
        )
        if str(run.config.house.get("path", "")).startswith("/"):
            yield f"seed {run.seed} has an absolute house.path"
        if len(set(run.episodes)) < len(run.episodes):
            yield f"seed {run.seed} lists an episode twice"
        for house, count in Counter(name.rpartition("__")[0] for name in run.episodes).items():
            yield from check_equal(f"the number of episodes in {house} with seed {run.seed}", count, group_size)


@check("documents", "dataset")
def check_documents(family_files: FamilyFiles) -> Iterator[str]:
    """The dataset card and the field dictionary exist and are not empty."""
    dataset = family_files.dataset
    for path in (
        dataset.root / layout.DATASET_CARD_FILE,
        dataset.get_eval_file(family_files.family.name, layout.FIELD_DICTIONARY_FILE),
    ):
        with wrap_read_errors(path):
            if not path.read_text(encoding="utf-8-sig").strip():
                raise CorruptFileError(path, "the file is empty")
    yield from ()


@check("row_schema", "line")
def check_row_schema(line: ParsedLine, family_files: FamilyFiles) -> Iterator[str]:
    """Every line of the three row files is a complete row whose fields have the right types."""
    if line.error:
        yield line.error.problem


@check("row_listing", "line")
def check_row_listing(line: ParsedLine, family_files: FamilyFiles) -> Iterator[str]:
    """Every row belongs to an episode of the manifest, is in the file for its role, and has a unique id."""
    if line.row:
        if line.row.episode not in family_files.episodes:
            yield f"the manifest has no episode {line.row.episode}"
        yield from check_equal("family", line.row.family, family_files.family.name)
        yield from check_equal("role", line.row.role, "ablation" if line.file_name == layout.ABLATIONS_FILE else "main")
        first_location = family_files.locations_by_query_id[line.row.query_id][0]
        if first_location != line.location:
            yield f"{line.row.query_id} is also in {first_location}"
