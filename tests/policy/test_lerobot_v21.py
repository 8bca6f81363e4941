"""The example that converts an export for openpi's trainer."""

import json
import subprocess
import sys
from pathlib import Path

import av
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from datagen_tools.cli import main
from tests.generating import read_json_lines

SCRIPT = Path(__file__).parents[2] / "examples/convert_to_lerobot_v21.py"


def decode_frames(path):
    with av.open(path) as video:
        return [(frame.time, frame.to_ndarray(format="rgb24")) for frame in video.decode(video=0)]


def test_conversion_splits_tables_and_videos_by_episode(short_root, tmp_path):
    source, target = tmp_path / "v30", tmp_path / "v21"
    options = "--what=skills", "--actions=arm", "--fps=15", "--size=64x48", "--cameras=wrist_camera", "--workers=1"
    assert main(["export", str(short_root), str(source), *options]) == 0
    subprocess.run([sys.executable, SCRIPT, source, target], check=True)

    assert json.loads((target / "meta/info.json").read_text())["codebase_version"] == "v2.1"
    lengths = [episode["length"] for episode in read_json_lines(target / "meta/episodes.jsonl")]
    tables = [pq.read_table(path) for path in sorted(target.glob("data/*/*.parquet"))]
    assert len(lengths) > 1
    assert [len(table) for table in tables] == lengths
    assert pa.concat_tables(tables).equals(pq.read_table(next(source.glob("data/*/*.parquet"))))

    videos = [decode_frames(path) for path in sorted(target.rglob("*.mp4"))]
    for frames, length in zip(videos, lengths, strict=True):
        assert np.allclose([time for time, _ in frames], np.arange(length) / 15, atol=1e-4)
    expected_images = [image for _, image in decode_frames(next(source.rglob("*.mp4")))]
    assert np.array_equal([image for frames in videos for _, image in frames], expected_images)
