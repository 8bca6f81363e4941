"""Progress output: a bar on a terminal, and otherwise a periodic log line."""

import sys
import time
from datetime import timedelta
from typing import Self

LOG_INTERVAL_S = 20.0
REDRAW_INTERVAL_S = 0.1


class ProgressReporter:
    """Redraws only when called and starts no thread, so that workers can be forked safely."""

    def __init__(self, description: str, total: int, completed_count: int = 0) -> None:
        self._description = description
        self._total = total
        self._initial_count = completed_count
        self._completed_count = completed_count
        self._note = ""
        self._start_time = self._last_display_time = self._last_update_time = time.monotonic()
        self._bar = None
        if sys.stderr.isatty():
            from rich import console, progress

            columns = progress.TextColumn(description), progress.BarColumn(), progress.TextColumn("{task.description}")
            terminal = console.Console(stderr=True)
            self._bar = progress.Progress(*columns, console=terminal, auto_refresh=False, redirect_stdout=False)
            self._task = self._bar.add_task(self._format_status(), total=total, completed=completed_count)

    def __enter__(self) -> Self:
        if self._bar is not None:
            self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.update(self._task, completed=self._completed_count, description=self._format_status())
            self._bar.stop()

    def set_completed(self, completed_count: int, note: str = "") -> None:
        self._completed_count = completed_count
        self._note = note
        self._last_update_time = time.monotonic()
        self.refresh_display()

    def refresh_display(self) -> None:
        if time.monotonic() - self._last_display_time < (LOG_INTERVAL_S if self._bar is None else REDRAW_INTERVAL_S):
            return
        self._last_display_time = time.monotonic()
        if self._bar is None:
            self.print_line(f"{self._description} {self._format_status()}")
        else:
            self._bar.update(
                self._task, completed=self._completed_count, description=self._format_status(), refresh=True
            )

    def print_line(self, line: str) -> None:
        if self._bar is None:
            print(line, file=sys.stderr, flush=True)
        else:
            self._bar.console.print(line, markup=False, highlight=False, emoji=False, soft_wrap=True)

    def _format_status(self) -> str:
        now = time.monotonic()
        parts = [
            f"{self._completed_count}/{self._total}",
            self._note,
            f"{format_duration(now - self._start_time)} so far",
        ]
        if self._initial_count < self._completed_count < self._total:
            seconds_per_item = (self._last_update_time - self._start_time) / (
                self._completed_count - self._initial_count
            )
            remaining_s = self._last_update_time + seconds_per_item * (self._total - self._completed_count) - now
            parts.append(f"{format_duration(remaining_s)} left" if remaining_s >= 1 else "")
        return ", ".join(filter(None, parts))


def format_duration(seconds: float) -> str:
    return str(timedelta(seconds=round(seconds)))
