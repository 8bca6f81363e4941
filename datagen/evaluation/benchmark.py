"""`Benchmark`, the entry point for reading, grading and running a dataset's rows."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, overload

import numpy as np

from datagen.constants import CAMERAS, FPS
from datagen.core.scoring import LogEntry
from datagen.dataset.schema import REPEAT_SEPARATOR, Row
from datagen.errors import UserError
from datagen.evaluation import history
from datagen.evaluation.dataset_index import DatasetIndex, disable_garbage_collection
from datagen.evaluation.hidden_index import open_index
from datagen.evaluation.predictions import PredictionSource, read_predictions
from datagen.evaluation.results import Result, aggregate_scores, select_rows_to_grade
from datagen.evaluation.row_filter import RowFilter
from datagen.evaluation.views import MemoryView, View, create_view

if TYPE_CHECKING:
    from datagen.env.skill_run import ManipulationPolicy, NavigationMode
    from datagen.evaluation.rollouts import Policy
    from datagen.sim.simulation import Simulation

RowKey = Row | View | str  # a `query_id` or an opaque id


def _get_row_id(key: View | str) -> str:
    """Return the id of the row that `key` names. The `episode_id` that a policy server receives may have a suffix."""
    return key.id if isinstance(key, View) else str(key).partition(REPEAT_SEPARATOR)[0]


class Benchmark:
    """The dataset at `root`. Give a solver only views: rows, logs, trajectories and simulations reveal the answers.

    `where` filters by any axis, such as `kind="multi", seed=[1, 2]`. Without `cue`, it takes the main rows;
    `cue="all"` adds the ablations. Threads and forked processes may share a benchmark and its views.
    """

    def __init__(self, root: Path | str) -> None:
        self._view_index = open_index(root)

    @property
    def _index(self) -> DatasetIndex:
        """The index of the rows with their labels."""
        if not self._view_index.has_labels:
            raise UserError(
                f"{self._view_index.dataset.root} is a hidden test set, which has only views; "
                "to read labels, grade or simulate, give the directory of its answer key"
            )
        return self._view_index

    def rows(self, **where: Any) -> list[Any]:
        """Return the rows that match `where`, in file order, as instances of their family's row model."""
        return self._index.select_rows(RowFilter.from_keywords(where))

    def row(self, key: RowKey) -> Any:
        """Return the row that `key` names: a row, a view, a `query_id` or an opaque id."""
        return key if isinstance(key, Row) else self._index.get_row(_get_row_id(key))

    @overload
    def views(self, memory: Literal[True] = True, **where: Any) -> Iterator[MemoryView]: ...
    @overload
    def views(self, memory: bool, **where: Any) -> Iterator[View]: ...
    def views(self, memory: bool = True, **where: Any) -> Iterator[View]:
        """Yield the views of the rows that match `where`, sorted by opaque id to hide episodes, cuts and twins."""
        index = self._view_index
        rows = sorted(index.select_rows(RowFilter.from_keywords(where)), key=index.get_opaque_id)
        return (create_view(index, row, memory) for row in rows)

    @overload
    def view(self, key: RowKey, memory: Literal[True] = True) -> MemoryView: ...
    @overload
    def view(self, key: RowKey, memory: bool) -> View: ...
    def view(self, key: RowKey, memory: bool = True) -> View:
        """Return the view of the row `key`: with its context if `memory`, and otherwise only the query moment."""
        row = key if isinstance(key, Row) else self._view_index.get_row(_get_row_id(key))
        return create_view(self._view_index, row, memory)

    def log(self, key: RowKey, seen: bool = False) -> list[LogEntry]:
        """Return the commands and actions before the cut of the row `key`. `seen` adds the object sightings."""
        self._index.require_recordings("Benchmark.log")
        row = self.row(key)
        return history.build_log(self._index, row, self._index.load_sightings(row) if seen else ())

    def log_text(self, key: RowKey, seen: bool = False) -> str:
        """Return `log(key, seen)` as `textlog` sends it: a legend, then timestamped lines without the steps."""
        log = self.log(key, seen)
        return f"{history.format_log_legend(log)}\n\n{history.format_log_entries(log)}"

    def trajectory(self, key: RowKey, name: str = "qpos") -> np.ndarray:
        """Return the table `name` of `traj.h5` up to the cut, such as `action`, `base_pose` or `bodies/<body>`."""
        return history.load_trajectory_table(self._index, self.row(key), name)

    def simulation(self, key: RowKey, frame: int | None = None) -> Simulation:
        """Return a simulation restored bit for bit to `frame` of the context, or by default to the start state."""
        self._index.require_recordings("Benchmark.simulation")
        return history.create_simulation_at_frame(self._index, self.row(key), frame)

    def proof(self, key: RowKey) -> np.ndarray:
        """Return the oracle's actions (steps, 11) that solve the row `key`."""
        self._index.require_recordings("Benchmark.proof")
        row = self.row(key)
        return self._index.dataset.get_reader_for_row(row).load_oracle_actions(row.state_id).action

    def grade(self, answers: PredictionSource, **where: Any) -> Result:
        """Grade `answers` (a file of answers or rollouts, or its lines as dicts) on the rows that match `where`."""
        name = Path(answers).name if isinstance(answers, Path | str) else "answers"
        return self.compare({name: answers}, **where)[0]

    @disable_garbage_collection()
    def compare(self, solvers: Mapping[str, PredictionSource], **where: Any) -> list[Result]:
        """Return a result for every entry of `solvers`, which maps names to answers. `tables` compares them."""
        predictions_by_solver = [read_predictions(self._index, source, name) for name, source in solvers.items()]
        row_filter = RowFilter.from_keywords(where)
        results = []
        for predictions in predictions_by_solver:
            rows = select_rows_to_grade(self._index, predictions, row_filter)
            results.append(aggregate_scores(self._index, [predictions], rows, row_filter))
        return results

    def evaluate(
        self,
        policy: Policy,
        *,
        memory: bool = True,
        cameras: Sequence[str] = CAMERAS,
        width: int = 640,
        height: int = 480,
        renderer: str = "raster",
        workers: int = 1,
        spawn: bool = False,
        out: Path | str | None = None,
        resume: bool = False,
        policy_name: str | None = None,
        same_policy: bool = False,
        films: Path | str | None = None,
        track: Literal["joints", "skills"] = "joints",
        actions: str = "absolute",
        fps: int = FPS,
        navigation: NavigationMode = "drive",
        performer: ManipulationPolicy | None = None,
        budget: float = 1.0,
        **where: Any,
    ) -> Result:
        """Run a policy on the execution track. `policy(view)` returns the function from observations to actions."""
        from datagen.evaluation.environments import create_env_factory, validate_cameras
        from datagen.evaluation.rollouts import RolloutConfig, RolloutRunner
        from datagen.render.config import RenderConfig
        from datagen.utils.config_validation import validate_config

        self._index.require_recordings("the execution track")
        render_config = validate_config(RenderConfig, {"renderer": renderer, "width": width, "height": height})
        config = RolloutConfig(
            navigation=navigation,
            performer=performer,
            budget=budget,
            render_config=render_config,
            worker_count=workers,
            use_spawn=spawn,
            output_path=out,
            resume=resume,
            video_directory=films,
            policy_name=policy_name,
            same_policy=same_policy,
        )
        row_filter = RowFilter.from_keywords(where)
        rows = self._index.require_rows(row_filter)
        create_env = create_env_factory(track, actions, fps, navigation, performer)
        env_settings = {"track": track, "actions": actions, "fps": fps}
        runner = RolloutRunner(self._index, policy, memory, validate_cameras(cameras), create_env, config, env_settings)
        rollouts = runner.run_rows(rows)
        return aggregate_scores(self._index, [rollouts], rows, row_filter)
