"""`datagen release` merges and filters datasets, and `datagen reproduce` generates the result again."""

import json
import shutil

import pytest
import yaml

from datagen.api import Benchmark
from datagen.dataset.checksums import list_files
from datagen.dataset.manifest import LibrarySettings, compute_dataset_id
from datagen.dataset.reader import Dataset
from datagen.errors import UserError
from datagen.generation.card_editing import split_front_matter
from datagen.generation.split_files import list_split_files, write_split_files
from datagen.release.builder import describe_exceeded_hub_limits
from datagen.release.reproduction import ExternalInputs, list_version_differences, reproduce_release
from datagen.release.sources import check_splits_disjoint, merge_manifests
from datagen.release.staging import stage_directory
from datagen.utils.files import write_model_json
from datagen.utils.locking import lock_directory
from datagen_tools.cli import main
from tests.generating import get_modification_times, hash_files, read_json_lines
from tests.houses.small_procthor import make_small_house

CITATION = "@misc{memory, title={Müller's ``` robots}}"


@pytest.fixture(scope="module")
def release_root(short_root, tmp_path_factory):
    directory = tmp_path_factory.mktemp("release")
    (directory / "paper.bib").write_text(CITATION + "\r\n", encoding="utf-8-sig")
    options = ["--name", "A <b>test</b>", "--license", "CC-BY-4.0", "--citation", str(directory / "paper.bib")]
    assert main(["release", str(short_root), "--out", str(directory / "data"), "--workers", "1", *options]) == 0
    return directory / "data"


def get_failed_checks(report):
    return [check["name"] for check in report["checks"] if check["failed"]]


def change_run(run, **settings):
    config = run.config.model_copy(update=settings)
    return run.model_copy(
        update={"config": config, "dataset_id": compute_dataset_id(run.revision, run.generator, config)}
    )


def test_card_and_croissant_have_the_name_license_and_citation(release_root):
    header, body = split_front_matter((release_root / "README.md").read_text(encoding="utf-8"))
    croissant = json.loads((release_root / "croissant.json").read_text())
    assert (yaml.safe_load(header)["pretty_name"], yaml.safe_load(header)["license"]) == ("A <b>test</b>", "cc-by-4.0")
    assert r"# A \<b\>test\</b\>" in body
    assert f"````\n{CITATION}\n````" in body
    assert (croissant["name"], croissant["license"], croissant["citeAs"]) == ("A <b>test</b>", "cc-by-4.0", CITATION)
    for file in croissant["distribution"]:
        assert f"{file['sha256']}  {file['contentUrl']}\n" in (release_root / "SHA256SUMS").read_text()


def test_checksums_list_every_file(release_root):
    listed = [line.partition("  ")[2] for line in (release_root / "SHA256SUMS").read_text().splitlines()]
    assert sorted([*listed, "SHA256SUMS"]) == list_files(release_root)


def test_filtered_merge_is_valid_and_leaves_the_sources_unchanged(dataset_root, rearrange_root, run_cli, tmp_path):
    sources = dataset_root, rearrange_root
    times = [get_modification_times(root) for root in sources]
    resume_row = Benchmark(dataset_root).rows(kind="multi")[0]
    routine_row = Benchmark(dataset_root).rows(kind="direct")[0]
    find_rows = Benchmark(rearrange_root).rows(kind="find_target")
    episodes = f"episode={resume_row.episode},{routine_row.episode},{find_rows[0].episode}"
    filters = "--where", "kind=multi,direct,find_target", "--where", episodes
    assert run_cli("release", *sources, "--out", tmp_path / "out", "--workers", 1, *filters)[0] == 0
    assert [get_modification_times(root) for root in sources] == times
    rows = Benchmark(tmp_path / "out").rows(cue="all")
    expected_ids = {
        resume_row.query_id,
        routine_row.query_id,
        routine_row.twin_id,
        *(row.query_id for row in find_rows),
    }
    assert {row.query_id.removesuffix(f":{row.cue}") for row in rows} == expected_ids
    assert not (tmp_path / "out/eval/restore").exists()
    trajectory = f"{resume_row.context}/traj.h5"
    assert (tmp_path / "out" / trajectory).samefile(dataset_root / trajectory)
    assert get_failed_checks(run_cli("validate", tmp_path / "out", "--workers", 1)[1]) == []


def test_filter_by_an_answer_dependent_axis_gets_a_warning(short_root, run_cli, tmp_path):
    (row, *_) = Benchmark(short_root).rows()
    _, summary = run_cli("release", short_root, "--out", tmp_path / "out", "--where", f"r_total={row.axes.r_total}")
    assert ["chance levels" in warning for warning in summary["warnings"]] == [True]


def test_validate_finds_a_changed_byte_and_an_added_file(release_root, copy_dataset, run_cli):
    root = copy_dataset(release_root)
    (root / ".gitattributes").write_text("")
    (root / "assets/panda/NOTICE").write_text("changed")
    (root / "assets/panda/EXTRA").write_text("")
    status, report = run_cli("validate", root, "--workers", 1)
    assert (status, get_failed_checks(report), report["checks"][0]["failed"]) == (1, ["checksums"], 2)


def test_conflicting_episodes_are_refused(short_root, copy_dataset, run_cli, tmp_path):
    other_root = copy_dataset(short_root)
    next(other_root.glob("contexts/*/*/scene.xml")).write_text("<mujoco/>")
    status, output = run_cli("release", short_root, other_root, "--out", tmp_path / "out")
    assert status == 2
    assert "differ in scene.xml" in output["error"]
    assert [path.name for path in tmp_path.iterdir()] == ["copy"]


def test_house_in_two_splits_is_refused(short_root):
    manifest = Dataset.open(short_root).manifest
    with pytest.raises(UserError, match="one house is in two splits"):
        check_splits_disjoint(Dataset(short_root, manifest.with_run(change_run(manifest.runs[0], split="train"))))


def test_splits_with_one_seed_get_their_own_runs_and_files(short_root, tmp_path):
    source = Dataset.open(short_root)
    test_run = source.manifest.runs[0]
    train_run = change_run(test_run, split="train")
    dataset = Dataset(tmp_path, merge_manifests([source], [test_run, train_run]))
    assert len({run.name for run in dataset.manifest.runs}) == 2
    assert dataset.manifest.find_run("resume", train_run.seed, train_run.dataset_id).config.split == "train"
    shutil.copytree(short_root / "eval", tmp_path / "eval")
    with (tmp_path / "eval/resume/queries.jsonl").open("a") as file:
        print(json.dumps({"dataset_id": train_run.dataset_id}), file=file)
    write_split_files(dataset, "resume")
    paths = list_split_files(dataset, "resume")
    assert read_json_lines(tmp_path / paths["train"]) == [{"dataset_id": train_run.dataset_id}]
    assert read_json_lines(tmp_path / paths["test"]) == read_json_lines(short_root / "eval/resume/queries.jsonl")


def test_unusable_directories_are_refused(short_root, release_root, copy_dataset, run_cli, tmp_path):
    assert "overlaps" in run_cli("release", short_root, "--out", short_root / "out")[1]["error"]
    assert "already exists" in run_cli("release", short_root, "--out", release_root)[1]["error"]
    options = "--out", tmp_path / "out", "--answer-key", tmp_path / "out/key"
    assert "overlaps" in run_cli("release", short_root, *options)[1]["error"]
    assert "is a release" in run_cli("render", release_root)[1]["error"]
    root = copy_dataset(short_root)
    with lock_directory(root):
        assert "is writing" in run_cli("release", root, "--out", tmp_path / "out")[1]["error"]


def test_output_appears_only_when_complete_and_replaces_an_interrupted_one(tmp_path):
    (tmp_path / ".out.partial/.work/scratch-1").mkdir(parents=True)
    with stage_directory(tmp_path / "out") as directory:
        (directory / "file").touch()
        assert not (tmp_path / "out").exists()
    assert [path.relative_to(tmp_path).as_posix() for path in sorted(tmp_path.rglob("*"))] == ["out", "out/file"]


def test_hub_limits_are_reported():
    assert not list(describe_exceeded_hub_limits([f"contexts/{index}/a" for index in range(9_999)]))
    (message,) = describe_exceeded_hub_limits([f"contexts/{index}/a" for index in range(10_000)])
    assert message.startswith("contexts has 10,000 entries")


def test_reproduction_is_identical(release_root, run_cli, tmp_path):
    status, report = run_cli("reproduce", release_root, "--out", tmp_path / "new", "--workers", 1)
    assert (status, report["is_identical"]) == (0, True)
    assert hash_files(tmp_path / "new") == hash_files(release_root)
    assert [path.name for path in tmp_path.iterdir()] == ["new"]


def test_reproduction_names_the_version_that_differs(release_root):
    manifest = Dataset.open(release_root).manifest
    versions = manifest.software_versions | {"numpy": ("1.0",)}
    (difference,) = list_version_differences(manifest.model_copy(update={"software_versions": versions}))
    assert difference.startswith("numpy is ")
    assert "was 1.0" in difference


def test_reproduction_asks_for_the_object_library(release_root, copy_dataset, tmp_path):
    root = copy_dataset(release_root)
    manifest = Dataset.open(root).manifest
    runs = (change_run(manifest.runs[0], object_library=LibrarySettings(path="toys", categories={"Toy": "01"})),)
    write_model_json(root / "manifest.json", manifest.model_copy(update={"runs": runs}))
    with pytest.raises(UserError, match=r"needs the object library `toys`.* --object-library PATH\n.*objects.yaml"):
        reproduce_release(root, tmp_path / "new", ExternalInputs(object_libraries=[tmp_path]))


def test_reproduction_asks_for_house_files_and_checks_their_hash(release_root, copy_dataset, tmp_path):
    root = copy_dataset(release_root)
    manifest = Dataset.open(root).manifest
    house = {"source": "procthor", "path": "val.jsonl", "ids": None, "fingerprint": "0123"}
    runs = (change_run(manifest.runs[0], house=house),)
    write_model_json(root / "manifest.json", manifest.model_copy(update={"runs": runs}))
    with pytest.raises(UserError, match=r"needs the house files `val.jsonl`.* --houses PATH"):
        reproduce_release(root, tmp_path / "new", ExternalInputs())
    (tmp_path / "val.jsonl").write_text(json.dumps(make_small_house()))
    with pytest.raises(UserError, match=r"val.jsonl has the hash"):
        reproduce_release(root, tmp_path / "new", ExternalInputs([tmp_path / "val.jsonl"]))
