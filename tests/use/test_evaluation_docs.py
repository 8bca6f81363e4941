import json
import re
import shlex
from pathlib import Path

import h5py
import mujoco
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from datagen import registry
from datagen.api import Benchmark
from datagen.env.policy_client import PolicyConfig
from datagen_tools.cli import main
from tests.use.model_server import generate_mock_reply, serve_model
from tests.validate.dataset_editor import copy_with_hard_links

DOCS = Path(__file__).parents[2] / "docs"


def read_code_blocks(page, languages):
    return re.findall(rf"```({languages})\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize(
    ("page", "root"),
    [
        ("evaluation.md", "dataset_root"),
        ("execution.md", "dataset_root"),
        ("skills.md", "dataset_root"),
        ("models.md", "short_root"),
        ("inspect.md", "short_root"),
        ("validate.md", "short_root"),
    ],
)
def test_page_examples_run(page, root, request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    copy_with_hard_links(request.getfixturevalue(root), Path("datagen_out"))
    namespace = {}
    code_blocks = read_code_blocks(page, "python|sh")
    assert "sh" in dict(code_blocks)
    with serve_model(generate_mock_reply) as (url, _):
        for language, code in code_blocks:
            if language == "python":
                exec(code.replace("URL", url), namespace)
            else:
                lines = code.replace("URL", url).splitlines()
                assert {main(shlex.split(line, comments=True)[1:]) for line in lines} == {0}


def test_documented_answers_match_answer_models():
    lines = "".join(
        code for page in ("evaluation.md", "rearrange.md") for _, code in read_code_blocks(page, "json")
    ).splitlines()
    for family, line in zip(("resume", "routine", "find", "restore", "find"), lines, strict=True):
        assert (
            registry.get_family(family).answer_scorer.model.model_validate_json(line).model_dump().items()
            <= json.loads(line).items()
        )


def test_file_format_snippets_run(short_root, monkeypatch):
    row = Benchmark(short_root).rows()[0]
    monkeypatch.chdir(short_root / row.context)
    with (
        h5py.File("traj.h5") as file,
        np.load(row.start_state) as saved,
        np.load(f"oracle/{row.state_id}.npz") as proof,
    ):
        namespace = {
            "mujoco": mujoco,
            "Rotation": Rotation,
            "file": file,
            "t": 0,
            "saved": saved,
            "actions": proof["action"],
        }
        pose = file["cameras/exo_camera_1/pose"][0]
        principal_point = file["cameras/exo_camera_1/intrinsics"][:2, 2]
        namespace["point"] = pose[:3] + Rotation.from_quat(pose[3:], scalar_first=True).apply([0, 0, -2])
        for _, code in read_code_blocks("formats.md", "python"):
            exec(code, namespace)
        assert [namespace["column"], namespace["row"], namespace["depth"]] == pytest.approx([*principal_point, 2])
        assert np.array_equal(namespace["data"].qpos, proof["final_qpos"])


def test_documented_policy_defaults_match_config():
    documented_defaults = {}
    for keys, defaults in re.findall(r"^\| (`[\w.`, ]+`) \| (.*?) \|", (DOCS / "policies.md").read_text("utf-8"), re.M):
        keys, defaults = (text.replace("`", "").split(", ") for text in (keys, defaults))
        documented_defaults |= dict(zip(keys, defaults * (len(keys) // len(defaults)), strict=True))
    fields = PolicyConfig().model_dump()
    fields |= {f"{group}.{key}": value for group in ("keys", "prompts") for key, value in fields.pop(group).items()}
    assert documented_defaults == {key: str(value).lower().removesuffix(".0") for key, value in fields.items()}
