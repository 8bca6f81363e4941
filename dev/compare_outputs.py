"""Check that a refactoring changes no output.

    python dev/compare_outputs.py record /tmp/before --python OLD_CHECKOUT/.venv/bin/python
    python dev/compare_outputs.py record /tmp/after
    python dev/compare_outputs.py compare /tmp/before /tmp/after

`record` generates a small filmed dataset of each generator and level, then validates, audits, grades, executes and
exports it, and runs `datagen eval` against a mock server. It stores every file, `--json` report and request body.
`compare` lists the files that differ. Only generated prose, package versions and wall-clock times may differ.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tests.use.model_server import generate_mock_reply, serve_model

LEVEL_OVERRIDES = {"standard": [], "hard": [], "marathon": ["context_minutes=10"]}
GENERATOR_OVERRIDES = {
    "resume": ["seed=71", "n_episodes=2"],
    "routine": ["seed=72", "n_episodes=2"],
    "rearrange": ["seed=73", "n_episodes=1"],
}
SHARED_OVERRIDES = ["pace=0.5", "workers=1", "+film.width=64", "+film.height=48", "+film.cameras=[exo_camera_1]"]
STRATEGIES = "blind,frames-uniform,oracle-keyframes,textlog,sightlog,rf-v2,rf-v3,tagmem,vis-pure"
PROSE_FILE_NAMES = {"README.md", "audit.md"}
VOLATILE_KEYS = {
    "built_at",
    "seconds",
    "package_version",
    "software_versions",
    "bytes",
    "out",
    "promise",
    "base_url",
    "server",
}


def record_outputs(output_directory: Path, python: Path) -> None:
    """Run every command with the interpreter `python`, and store the results in the new `output_directory`."""
    (output_directory / "reports").mkdir(parents=True)

    def run_command(report_name: str, *arguments: str) -> None:
        command = [str(python), "-m", "datagen_tools", *arguments, "--json"]
        environment = os.environ | {"no_proxy": "127.0.0.1"}
        result = subprocess.run(command, cwd=output_directory, env=environment, capture_output=True, text=True)
        if result.returncode:
            print(f"{report_name}: exit status {result.returncode}\n{result.stderr[-2000:]}", file=sys.stderr)
        (output_directory / "reports" / f"{report_name}.json").write_text(result.stdout, encoding="utf-8")

    for level, level_overrides in LEVEL_OVERRIDES.items():
        for generator, overrides in GENERATOR_OVERRIDES.items():
            settings = [*overrides, *SHARED_OVERRIDES, f"level={level}", *level_overrides, f"out={level}"]
            run_command(f"generate_{level}_{generator}", "generate", generator, *settings)
        run_command(f"validate_{level}", "validate", level)
        run_command(f"audit_{level}", "audit", level)
        run_command(f"baseline_{level}", "baseline", level, "textlog", "--out", f"{level}.jsonl")
        run_command(f"grade_{level}", "grade", level, f"{level}.jsonl")
    for generator in GENERATOR_OVERRIDES:
        settings = ["seed=74", "n_episodes=20", "plan_only=true", "workers=1", "out=plans"]
        run_command(f"plan_{generator}", "generate", generator, *settings)
    run_command("audit_plans", "audit", "plans")

    run_command("execute", "execute", "standard", "standard.jsonl", "--workers", "1", "--out", "rollouts.jsonl")
    for export_kind in ("episodes", "skills", "proofs", "qa"):
        options = ["--what", export_kind, "--workers", "1"]
        options += ["--no-video"] if export_kind in ("skills", "proofs") else ["--size", "64x48"]
        run_command(f"export_{export_kind}", "export", "standard", f"export_{export_kind}", *options)

    with serve_model(generate_mock_reply) as (url, requests):
        options = ["standard", "--model", "mock", "--base-url", url, "--concurrency", "1", "--picture-px", "64"]
        run_command("eval", "eval", *options, "--strategy", STRATEGIES, "--chunk-s", "120", "--out", "runs")
        run_command("eval_skills", "eval", *options, "--strategy", "textlog", "--track", "skills", "--out", "acting")
    request_bodies = sorted(json.dumps(request) for request in requests)
    (output_directory / "requests.txt").write_text("\n".join(request_bodies), encoding="utf-8")
    run_command("report", "report", "runs")


def remove_volatile_keys(value: Any) -> Any:
    """Return the parsed JSON `value` without `VOLATILE_KEYS`, at any depth."""
    if isinstance(value, dict):
        return {key: remove_volatile_keys(item) for key, item in value.items() if key not in VOLATILE_KEYS}
    if isinstance(value, list):
        return [remove_volatile_keys(item) for item in value]
    return value


def read_comparable_bytes(path: Path) -> bytes | None:
    """Return the content of `path`, without volatile keys if it is JSON; None if the file is missing."""
    if not path.is_file():
        return None
    content = path.read_bytes()
    if path.suffix not in (".json", ".jsonl") or not any(f'"{key}"'.encode() in content for key in VOLATILE_KEYS):
        return content
    documents = content.splitlines() if path.suffix == ".jsonl" else [content]
    return json.dumps([remove_volatile_keys(json.loads(document)) for document in documents]).encode()


def compare_outputs(before: Path, after: Path) -> int:
    """Print each file that differs between the directories `before` and `after`, and return how many do."""
    paths = {path.relative_to(root) for root in (before, after) for path in root.rglob("*") if path.is_file()}
    compared_paths = sorted(path for path in paths if path.name not in PROSE_FILE_NAMES)
    difference_count = 0
    for path in compared_paths:
        if read_comparable_bytes(before / path) != read_comparable_bytes(after / path):
            print(f"differs: {path}")
            difference_count += 1
    print(f"{difference_count} of {len(compared_paths)} files differ")
    return difference_count


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    record_parser = commands.add_parser("record")
    record_parser.add_argument("output_directory", type=Path)
    record_parser.add_argument("--python", type=Path, default=Path(sys.executable))
    compare_parser = commands.add_parser("compare")
    compare_parser.add_argument("before", type=Path)
    compare_parser.add_argument("after", type=Path)
    arguments = parser.parse_args()
    if arguments.command == "record":
        record_outputs(arguments.output_directory, arguments.python.absolute())
        return 0
    return 1 if compare_outputs(arguments.before, arguments.after) else 0


if __name__ == "__main__":
    sys.exit(main())
