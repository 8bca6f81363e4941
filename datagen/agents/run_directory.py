"""Whether a run may continue in a directory, given the provenance of what the directory already holds."""

import inspect
import shutil
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from datagen.agents.config import EvalConfig
from datagen.agents.local_model import LOCAL_URL_PREFIX
from datagen.agents.model_options import ModelOptions
from datagen.agents.question_answering import RowOutput
from datagen.agents.records import (
    ANSWERS_FILE,
    FILMS_DIRECTORY,
    PROVENANCE_FILE,
    REPLIES_FILE,
    ROLLOUTS_FILE,
    ROWS_FILE,
    RUN_FILE,
    FinishedRun,
)
from datagen.agents.strategy import Strategy, get_builtin_strategies
from datagen.agents.templates import DEFAULT_TEMPLATES
from datagen.dataset.parsing import read_json
from datagen.errors import UserError
from datagen.evaluation.dataset_index import DatasetIndex
from datagen.evaluation.predictions import read_predictions
from datagen.evaluation.provenance import (
    Provenance,
    check_provenance,
    compare_provenance,
    compute_digest,
    get_dataset_ids,
)
from datagen.evaluation.rollout_store import (
    ADDRESS_FIELDS,
    MOVED_POLICY_REMEDY,
    RolloutStore,
    load_rollout_lines,
    open_rollout_store,
)
from datagen.evaluation.rollout_videos import ROLLOUT_RECORD_FILE, RolloutVideoRecord
from datagen.utils.files import write_model_json

if TYPE_CHECKING:
    from datagen.env.policy_client import ServedPolicy

_OVERWRITE_REMEDY = "Give a new --out, or add --overwrite to replace these results; the stored replies are kept"
_SERVER_REMEDY = "Give a new --out or, if this is the same model at a new address, add --same-model"
_LOCAL_MODEL_REMEDY = (
    "Give a new `out` or, if this is the same model, pass same_model=True. With model={NAME: function}, replies are "
    "reused as long as the name and the function's source are unchanged"
)


def create_policy(config: EvalConfig) -> ServedPolicy | None:
    """Return the policy that `config.policy` describes, if any. The server is not contacted."""
    if not config.policy:
        return None
    from datagen.env.policy_client import ServedPolicy

    return ServedPolicy(**config.policy)


def create_provenance(
    index: DatasetIndex, config: EvalConfig, strategy: type[Strategy], server: str | None
) -> Provenance:
    """Return the provenance of a run of `strategy` with `config` on the dataset `index`, at the URL `server`."""
    policy = create_policy(config)
    return Provenance(
        dataset=get_dataset_ids(index.dataset.manifest),
        model=config.model,
        server=server,
        policy=policy.name if policy else None,
        policy_server=policy.url if policy else None,
        settings=config.model_dump(mode="json", exclude={"model", "policy"})
        | {
            "policy_settings": policy.describe_settings() if policy else {},
            "strategy_source": _compute_source_digest(strategy),
        },
        prompts=compute_digest(DEFAULT_TEMPLATES | config.prompts),
    )


class RunDirectory:
    """The directory of one model and strategy. The constructor only reads, and raises `UserError` on a mismatch."""

    def __init__(self, path: Path, index: DatasetIndex, model: ModelOptions, strategy: type[Strategy]) -> None:
        config, client_config, _ = model
        self.path = path
        self.strategy = strategy
        self._client_config = client_config
        self._provenance = create_provenance(index, config, strategy, model.url)
        self._stored_provenance = (
            read_json(path / PROVENANCE_FILE, Provenance) if (path / PROVENANCE_FILE).exists() else None
        )
        self._check_foreign_files()
        if not client_config.same_model:
            self._check_server()
        earlier_run = FinishedRun.load(path) if (path / RUN_FILE).exists() else None
        self.price = client_config.price or (earlier_run.run.price if earlier_run else None)
        self.earlier_run = None if client_config.overwrite else earlier_run  # Its rows stay in the results.
        if self.earlier_run:
            self._check_results(self.earlier_run, index)
            self.earlier_row_ids = {record.query_id for record in self.earlier_run.rows}
        else:
            self.earlier_row_ids = set() if client_config.overwrite else self._load_unscored_row_ids(index)
        # `_check_server` guards the chat server's address, so the rollouts and films do not record it.
        self._rollout_provenance = self._provenance.model_copy(update={"server": None})
        self._stored_rollouts = []
        if not client_config.overwrite:
            self._stored_rollouts = load_rollout_lines(
                path / ROLLOUTS_FILE, self._rollout_provenance, client_config.same_policy, _OVERWRITE_REMEDY
            )

    def open_rollouts(self) -> AbstractContextManager[RolloutStore]:
        """Open the store of rollouts. It is a file only with a policy: stored replies reproduce any other rollout."""
        if self._client_config.dry_run or not self._provenance.policy_server:
            return nullcontext(RolloutStore(self._rollout_provenance, None, self._stored_rollouts))
        same_policy = self._client_config.same_policy
        return open_rollout_store(
            self.path / ROLLOUTS_FILE, self._rollout_provenance, resume=True, same_policy=same_policy
        )

    def start_run(self) -> None:
        """Remove the results and films of any run that is not being continued, and record the provenance."""
        if self._client_config.overwrite:
            (self.path / ROLLOUTS_FILE).unlink(missing_ok=True)
        if self.earlier_run is None and not self.earlier_row_ids:
            for file in self._iter_result_files():
                file.unlink(missing_ok=True)
            if (self.path / FILMS_DIRECTORY).exists() and self._are_films_stale():
                shutil.rmtree(self.path / FILMS_DIRECTORY)
        if self._provenance != self._stored_provenance:
            write_model_json(self.path / PROVENANCE_FILE, self._provenance)

    def remove_stale_films(self, answers: Sequence[RowOutput]) -> None:
        """Remove the film of each row whose replies in `answers` differ from those of the earlier run."""
        earlier_rows = self.earlier_run.rows if self.earlier_run else []
        earlier_replies = {record.query_id: record.replies for record in earlier_rows if record.repeat == 0}
        changed_ids = {
            answer.query_id
            for answer in answers
            if answer.repeat == 0 and earlier_replies.get(answer.query_id, answer.replies) != answer.replies
        }
        for file in list(self.path.glob(f"{FILMS_DIRECTORY}/*/{ROLLOUT_RECORD_FILE}")):
            if read_json(file, RolloutVideoRecord).query_id in changed_ids:
                shutil.rmtree(file.parent)

    def _load_unscored_row_ids(self, index: DatasetIndex) -> set[str]:
        """Return the ids that an earlier run on a hidden test set answered, which must be rows of `index`."""
        stored = self._stored_provenance
        if stored is None or stored.dataset or not (self.path / ANSWERS_FILE).exists():
            return set()
        check_provenance(stored, self._provenance, self.path, remedy=_OVERWRITE_REMEDY, ignored_fields={"server"})
        predictions = read_predictions(index, self.path / ANSWERS_FILE, self.path.name)
        if any(issue.kind == "unknown_id" for issue in predictions.issues):
            raise UserError(
                f"{self.path} holds answers to another test set, and nothing was changed.\n{_OVERWRITE_REMEDY}"
            )
        return set(predictions.by_query_id)

    def _are_films_stale(self) -> bool:
        if self._stored_provenance is None or (self._client_config.overwrite and self._provenance.policy_server):
            return True
        ignored_fields = {"server", *(ADDRESS_FIELDS if self._client_config.same_policy else ())}
        return bool(compare_provenance(self._stored_provenance, self._provenance, ignored_fields))

    def _iter_result_files(self) -> Iterator[Path]:
        yield from (self.path / name for name in (RUN_FILE, ROWS_FILE, ANSWERS_FILE))
        yield from self.path.glob("answers.[0-9]*.jsonl")

    def _check_foreign_files(self) -> None:
        if any((self.path / name).exists() for name in (PROVENANCE_FILE, REPLIES_FILE, RUN_FILE)):
            return
        for path in (*self._iter_result_files(), self.path / FILMS_DIRECTORY):
            if path.exists():
                raise UserError(f"{path} exists, and `datagen eval` did not write it; give a new --out, or move it")

    def _check_server(self) -> None:
        """Replies are keyed by request, so they outlast a change of settings, but not a change of server."""
        if self._stored_provenance and self._provenance.server and (self.path / REPLIES_FILE).exists():
            current = self._stored_provenance.model_copy(update={"server": self._provenance.server})
            remedy = _LOCAL_MODEL_REMEDY if self._provenance.server.startswith(LOCAL_URL_PREFIX) else _SERVER_REMEDY
            check_provenance(self._stored_provenance, current, self.path, remedy=remedy)

    def _check_results(self, earlier_run: FinishedRun, index: DatasetIndex) -> None:
        stored = self._stored_provenance
        if stored is None:
            raise UserError(
                f"{self.path} holds results of version 0.2.0, whose prompts differ from this version's, and nothing "
                f"was changed. `datagen report` still reads them.\n{_OVERWRITE_REMEDY}"
            )
        ignored_fields = {"server", *ADDRESS_FIELDS}
        check_provenance(stored, self._provenance, self.path, remedy=_OVERWRITE_REMEDY, ignored_fields=ignored_fields)
        if stored.policy_server and not self._client_config.same_policy:
            check_provenance(stored, self._provenance, self.path, remedy=MOVED_POLICY_REMEDY, ignored_fields={"server"})
            if not stored.policy:
                raise UserError(
                    f"{self.path} holds results of a policy without a --policy-name, so its checkpoint is unknown. "
                    f"If it has not changed, add --same-policy.\n{_OVERWRITE_REMEDY}"
                )
        for record in earlier_run.rows:
            row = index.find_row(record.query_id)
            if row is None or row.dataset_id != record.dataset_id:
                raise UserError(
                    f"{self.path} holds results for row {record.query_id} of dataset {record.dataset_id}, which is not "
                    f"in this dataset, and nothing was changed.\n{_OVERWRITE_REMEDY}"
                )


def _compute_source_digest(strategy: type[Strategy]) -> str | None:
    """Return the digest of a user-defined `strategy`, whose source holds its prompts, or None if it has no source."""
    if strategy in get_builtin_strategies().values():
        return None
    try:
        return compute_digest(inspect.getsource(strategy))
    except OSError, TypeError:
        return None
