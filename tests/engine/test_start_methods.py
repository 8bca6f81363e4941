"""Workers of a multi-threaded script that has no `__main__` guard."""

import os
import signal
import subprocess
import sys
from contextlib import suppress

import pytest

from tests.engine.test_restart import list_group_pids, wait_until

SCRIPT = """
import os, signal, threading
from pathlib import Path
from datagen.utils.parallel import map_parallel

signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Thread(target=threading.Event().wait, daemon=True).start()

def block(item):
    Path(f"{os.getpid()}.pid").touch()
    signal.pause()

try:
    list(map_parallel(block, [0, 1], workers=2))
except KeyboardInterrupt:
    print("interrupted")
"""


def read_worker_pids(directory):
    return [int(path.stem) for path in directory.glob("*.pid")]


@pytest.mark.parametrize(
    ("send_signal", "signal_number", "expected_output"),
    [(os.kill, signal.SIGKILL, ""), (os.killpg, signal.SIGINT, "interrupted\n")],
)
def test_dead_worker_is_replaced_and_none_outlives_the_script(send_signal, signal_number, expected_output, tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    command = [sys.executable, "-W", "always::DeprecationWarning", "script.py"]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, "start_new_session": True}
    with subprocess.Popen(command, cwd=tmp_path, **options) as process:
        try:
            wait_until(lambda: len(read_worker_pids(tmp_path)) == 2)
            os.kill(read_worker_pids(tmp_path)[0], signal.SIGKILL)
            wait_until(lambda: len(read_worker_pids(tmp_path)) == 3)
            send_signal(process.pid, signal_number)
            assert process.communicate(timeout=60)[0] == expected_output
            wait_until(lambda: not list_group_pids(process.pid))
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def test_libraries_start_no_threads_in_a_command():
    code = (
        "from datagen.utils.runtime import count_threads, disable_thread_pools\n"
        "disable_thread_pools()\n"
        "import av, mujoco, numba, pyarrow.parquet, scipy.linalg\n"
        "print(count_threads())"
    )
    assert subprocess.run([sys.executable, "-c", code], env={}, capture_output=True, text=True).stdout == "1\n"
