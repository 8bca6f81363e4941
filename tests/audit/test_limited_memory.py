"""The table of limited memories: frame selection, each generator's ideal observer, and the report."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from datagen import registry
from datagen.audit.frame_contents import SAMPLES_PER_PERIOD, compute_frame_contents
from datagen.audit.limited_memory import select_samples
from datagen.dataset.reader import Dataset
from datagen.generation import finalization
from datagen.validation.family_files import load_generator_config
from datagen_tools.cli import main
from resume_gen.schema import count_stints

NO_SAMPLES = np.empty(0, int)


class ObservedEpisode:
    """The episode of the first row of `family_name` that `predicate` accepts."""

    def __init__(self, root, family_name, predicate=lambda row: True):
        dataset = Dataset.open(root)
        generator = registry.get_generator(family_name)
        self.family = registry.get_family(family_name)
        self.row = next(filter(predicate, dataset.read_rows(family_name, self.family.row_model)))
        reader = dataset.get_reader_for_row(self.row)
        self.subtasks = reader.load_subtasks(generator.subtasks_model)
        self.config = load_generator_config(dataset.manifest.get_runs(family_name)[0], generator, root)
        self.contents = compute_frame_contents(reader)
        self.samples = np.flatnonzero(self.contents.frames <= self.row.context_frames[1])

    def create_observer(self, **row_changes):
        row = self.row.model_copy(update=row_changes)
        return self.family.create_ideal_observers(row, self.subtasks, self.config, self.contents)[0]


@settings(derandomize=True, deadline=None)
@given(
    st.sampled_from(["even", "first", "last", "change"]),
    st.integers(1, 64),
    st.floats(0, 0.999),
    st.integers(1, 600),
)
def test_selection_has_at_most_k_distinct_samples_of_the_context(sampling, frame_count, phase, sample_count):
    samples = select_samples(sampling, frame_count, phase, np.random.default_rng(0).random(sample_count))
    assert min(frame_count, sample_count // SAMPLES_PER_PERIOD) <= len(samples) <= frame_count
    assert (np.diff([-1, *samples, sample_count]) > 0).all()


@pytest.mark.parametrize(
    ("sampling", "expected"), [("even", [25, 75]), ("first", [2, 7]), ("last", [92, 97]), ("change", [12, 62])]
)
def test_selection_follows_its_sampling(sampling, expected):
    visual_change = np.zeros(100)
    visual_change[[12, 62]] = 1, 2
    assert select_samples(sampling, 2, 0.5, visual_change).tolist() == expected


def test_early_and_late_view_of_heap_count_carries(dataset_root):
    def has_several_carries(row):
        slot = row.pending[0]
        return slot.src_surface and slot.m > count_stints(row.commands, slot.task_id) and not slot.is_control

    episode = ObservedEpisode(dataset_root, "resume", has_several_carries)
    task = episode.subtasks.get_task(episode.row.pending[0].task_id)
    always_visible = np.ones(len(episode.contents.frames), bool)
    episode.contents = replace(
        episode.contents, is_visible=episode.contents.is_visible | dict.fromkeys(task.actors, always_visible)
    )
    observer = episode.create_observer()
    counting_scores = [observer.score_frames(episode.samples[indices])[0] for indices in ([0], [-1], [0, -1])]
    assert counting_scores == [False, False, True]
    assert observer.score_commands() == [False]


def test_routine_observer_follows_latest_evidence_it_saw(dataset_root):
    episode = ObservedEpisode(dataset_root, "routine")
    assert episode.create_observer().score_frames(NO_SAMPLES) == [0.5, 0.5]
    first, *later = [item for item in episode.row.evidence if item.object_class == episode.row.holdout[0].object_class]
    observer = episode.create_observer(evidence=[first.model_copy(update={"receptacle": "Outdated"}), *later])
    early_samples = np.flatnonzero(episode.contents.frames <= first.end_frame)
    assert observer.score_frames(early_samples) == [False, True]
    assert observer.score_frames(episode.samples) == observer.score_commands() == [True, False]


def test_find_observer_needs_a_frame_after_the_last_move(rearrange_root):
    episode = ObservedEpisode(rearrange_root, "find", lambda row: row.kind == "find_target")
    obj = episode.row.answers[0].obj
    last_pick = episode.subtasks.get_manipulations(obj, "pick", episode.subtasks.n_frames)[-1]
    samples_until_pick = np.flatnonzero(episode.contents.frames <= last_pick.end_frame)
    observer = episode.create_observer()
    assert observer.score_frames(NO_SAMPLES) == pytest.approx([observer.chance] * 5)
    assert observer.score_frames(samples_until_pick)[0] == 0
    assert observer.score_frames(episode.samples)[0] == observer.score_commands()[0] == 1


def test_command_reports_every_memory_and_card_has_a_table(short_root, copy_dataset, monkeypatch, capsys):
    main(["audit", str(short_root), "--json"])
    results = json.loads(capsys.readouterr().out)["audits"][0]["limited_memories"]["results"]
    accuracies = {(item["sampling"], item["frames"]): item["accuracy"] for item in results if item["kind"] == "all"}
    assert len(accuracies) == 41
    assert accuracies["even", 4096] == accuracies["last", 4096] == 1
    root = copy_dataset(short_root)
    monkeypatch.setattr(finalization, "_EPISODES_PER_OBSERVED_EPISODE", 1)
    finalization.write_audits_and_card(Dataset.open(root), ["resume"])
    assert "Limited memories, on 1 episode" in (root / "README.md").read_text(encoding="utf-8")


def test_negative_observer_episode_count_is_refused(short_root, capsys):
    assert main(["audit", str(short_root), "--observer-episodes=-1"]) == 2
    assert "--observer-episodes -1 is negative" in capsys.readouterr().err
