"""Runs a policy behind a server, for one pick or place or for a whole row.

The server speaks openpi's protocol: msgpack over a websocket, with arrays encoded as tagged maps.
"""

import logging
import os
import time
import weakref
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from string import Formatter
from typing import Annotated, Any, Literal, Self
from weakref import WeakSet

import msgpack
import numpy as np
from PIL import Image, ImageOps
from pydantic import BaseModel, Field, JsonValue, PositiveFloat, ValidationInfo, field_validator, model_validator
from websockets.exceptions import ConnectionClosed, InvalidMessage, InvalidURI, WebSocketException
from websockets.sync.client import ClientConnection, connect
from websockets.uri import parse_uri

from datagen.constants import CAMERAS, FPS
from datagen.env.action_spec import MAX_ACTION_MAGNITUDE, YAW_INDEX, ActionDecoder, ActionSpec, unwrap_yaw
from datagen.env.base_env import Observation
from datagen.env.rollout import Rollout
from datagen.env.skill_run import Handover
from datagen.errors import UserError
from datagen.utils.config_validation import validate_config

API_KEY_VARIABLE = "DATAGEN_POLICY_KEY"
_MAX_REPLY_BYTES = 64 * 2**20
_MAX_ERROR_CHARS = 2000
_RETRY_INTERVAL_S = 0.25

logger = logging.getLogger(__name__)


def check_server_url(url: str) -> None:
    """Raise a `UserError` unless `url` is a websocket URL."""
    try:
        parse_uri(url)
    except (InvalidURI, ValueError) as error:
        raise UserError(f"policy={url} is not of the form ws://HOST:PORT ({error})") from None


class PolicyServerError(UserError):
    """A server failure. It aborts the run, and is never scored as a failed row."""

    def __init__(self, url: str, problem: str) -> None:
        super().__init__(url, problem)
        self.url = url
        self.problem = problem

    def __str__(self) -> str:
        return f"the policy server at {self.url} {self.problem}. Finished rows are kept"


class PolicyClient:
    """One connection. It sends no pings, because inference blocks the event loop of an openpi server."""

    def __init__(self, url: str, timeout_s: float) -> None:
        self.url = url
        self._timeout_s = timeout_s
        stack = ExitStack()
        self.close = weakref.finalize(self, stack.close)
        with self._wrap_errors("cannot be reached"):
            self._socket = self._open_connection(stack)
        self._receive_message()  # discard the metadata that the server sends first

    def _open_connection(self, stack: ExitStack) -> ClientConnection:
        """Retry for up to `timeout_s` while nothing listens: openpi opens its port only after it loads a checkpoint."""
        api_key = os.environ.get(API_KEY_VARIABLE)
        deadline = time.monotonic() + self._timeout_s
        is_first_attempt = True
        while True:
            try:
                connection = connect(
                    self.url,
                    additional_headers={"Authorization": f"Api-Key {api_key}"} if api_key else None,
                    open_timeout=self._timeout_s,
                    compression=None,
                    ping_interval=None,
                    close_timeout=1,
                    max_size=_MAX_REPLY_BYTES,
                )
                return stack.enter_context(connection)
            # With no server behind it, an SSH tunnel accepts the connection and closes it without a response.
            except (ConnectionError, ConnectionClosed, InvalidMessage) as error:
                if time.monotonic() >= deadline:
                    problem = f"cannot be reached within timeout_s={self._timeout_s:g} ({error})"
                    raise PolicyServerError(self.url, problem) from None
            if is_first_attempt:
                logger.warning("Waiting up to %g s for the policy server at %s.", self._timeout_s, self.url)
            is_first_attempt = False
            time.sleep(_RETRY_INTERVAL_S)

    def request_actions(
        self, request: Mapping[str, Any], actions_key: str, done_key: str, dimension_count: int
    ) -> tuple[np.ndarray, bool]:
        """Send `request`, and return the reply's action chunk (H, `dimension_count`) and its done flag."""
        with self._wrap_errors("closed the connection"):
            self._socket.send(msgpack.packb(request, default=_encode_array))
        reply = self._receive_message()
        if not isinstance(reply, dict) or actions_key not in reply:
            raise PolicyServerError(
                self.url, f"sent no {actions_key!r}, but {list(reply) if isinstance(reply, dict) else reply!r:.200}"
            )
        with self._wrap_errors("sent actions that are not numbers"):
            actions = np.atleast_2d(np.array(reply[actions_key], float))
            done = bool(np.any(np.asarray(reply.get(done_key, 0), float) > 0.5))
        if actions.ndim != 2 or actions.shape[1] != dimension_count or not len(actions):
            raise PolicyServerError(
                self.url, f"sent actions of shape {actions.shape}, where (H, {dimension_count}) is needed"
            )
        is_valid = abs(actions) <= MAX_ACTION_MAGNITUDE
        if not is_valid.all():
            step, index = np.argwhere(~is_valid)[0]
            raise PolicyServerError(
                self.url,
                f"sent actions[{step}, {index}]={actions[step, index]}; "
                f"expected a magnitude <= {MAX_ACTION_MAGNITUDE:,.0f}, and no NaN",
            )
        return actions, done

    def _receive_message(self) -> Any:
        with self._wrap_errors("closed the connection"):
            message = self._socket.recv(self._timeout_s)
        if isinstance(message, str):
            error_text = "".join(
                char if char.isprintable() or char == "\n" else "?" for char in message[-_MAX_ERROR_CHARS:]
            )
            raise PolicyServerError(self.url, f"reports an error:\n{error_text.strip()}")
        with self._wrap_errors("sent something other than openpi's msgpack"):
            return msgpack.unpackb(message, object_hook=_decode_array, strict_map_key=False)

    @contextmanager
    def _wrap_errors(self, problem: str) -> Iterator[None]:
        """Convert connection and decoding errors to a `PolicyServerError` that states `problem`."""
        try:
            yield
        except TimeoutError:
            raise PolicyServerError(self.url, f"has not answered in {self._timeout_s:g} s (`timeout_s`)") from None
        except (OSError, WebSocketException, ValueError, TypeError, KeyError) as error:
            raise PolicyServerError(self.url, f"{problem} ({error})") from None


def _encode_array(array: np.ndarray) -> dict[bytes, Any]:
    return {b"__ndarray__": True, b"shape": array.shape, b"dtype": array.dtype.str, b"data": array.tobytes()}


def _decode_array(fields: dict[Any, Any]) -> Any:
    if fields.get(b"__ndarray__"):
        return np.frombuffer(fields[b"data"], fields[b"dtype"]).reshape(fields[b"shape"])
    return fields[b"data"] if fields.get(b"__npgeneric__") else fields


POLICY_CAMERAS = CAMERAS[0], CAMERAS[2]
_HANDOVER_FIELDS = {"instruction", "object", "source", "destination"}
_FIELDS_BY_TEMPLATE = {"row": {"query", "commands"}, "pick": _HANDOVER_FIELDS - {"destination"}}
_STARTED_ROLLOUTS: WeakSet[Rollout] = WeakSet()  # those whose first request, with the reset flag, has been sent


class ProtocolKeys(BaseModel, frozen=True, extra="forbid"):
    """The names in a request and a reply; by default, those of openpi's DROID policy."""

    exterior: str = "observation/exterior_image_1_left"
    wrist: str = "observation/wrist_image_left"
    joints: str = "observation/joint_position"
    gripper: str = "observation/gripper_position"
    base: str = "observation/base_position"  # only with a moving base
    prompt: str = "prompt"
    episode: str = "episode_id"  # the view's id, from which a policy with memory can read the context
    reset: str = "reset"  # true in a row's first request
    actions: str = "actions"
    done: str = "done"  # if the reply to a whole row has it and it is true, the row ends after the chunk

    @model_validator(mode="after")
    def _check_request_keys_differ(self) -> Self:
        request_keys = list(self.model_dump(exclude={"actions", "done"}).values())
        for key in request_keys:
            if request_keys.count(key) > 1:
                raise ValueError(f"two values of a request have the key {key!r}; give each its own key")
        return self


class PromptTemplates(BaseModel, frozen=True, extra="forbid"):
    """Prompt templates. The defaults give the sentences with which `datagen export` labels skills and proofs."""

    pick: str = "{instruction}"
    place: str = "{instruction}"
    pick_and_place: str = "{instruction}"
    row: str = "{query}"

    @field_validator("*")
    @classmethod
    def _check_template_fields(cls, template: str, info: ValidationInfo) -> str:
        allowed_fields = _FIELDS_BY_TEMPLATE.get(str(info.field_name), _HANDOVER_FIELDS)
        for _, field_name, format_spec, conversion in Formatter().parse(template):
            if field_name not in (None, *allowed_fields) or format_spec or conversion:
                choices = ", ".join(f"{{{name}}}" for name in sorted(allowed_fields))
                raise ValueError(f"its fields can be {choices}")
        return template


class PolicyConfig(BaseModel, frozen=True, extra="forbid"):
    """The settings of a `ServedPolicy`. docs/policies.md describes them."""

    fps: Annotated[int, Field(ge=1, le=FPS)] = 15
    play: Annotated[int, Field(ge=1)] = 8  # how many actions of each chunk are executed
    actions: Literal["absolute", "relative", "velocity", "droid"] = "absolute"
    scale: Annotated[PositiveFloat, Field(allow_inf_nan=False)] = 1.0  # multiplies relative actions, except the gripper
    moving_base: bool = False
    steps: Annotated[int, Field(ge=1, le=100_000)] = 600  # the limit for one pick or place attempt
    size: Annotated[int, Field(ge=32, le=1024, multiple_of=8)] = 224  # the side length of the images sent, in pixels
    timeout_s: Annotated[PositiveFloat, Field(le=86_400)] = 120.0
    keys: ProtocolKeys = ProtocolKeys()
    prompts: PromptTemplates = PromptTemplates()

    @model_validator(mode="after")
    def _check_droid_settings(self) -> Self:
        if self.actions == "droid" and (self.moving_base or self.scale != 1):
            raise ValueError("actions=droid has a fixed base and its own scale; omit moving_base and scale")
        return self

    @property
    def action_spec(self) -> ActionSpec:
        if self.actions == "droid":
            return ActionSpec(self.actions, self.fps)
        arm_mode = "arm" if self.actions == "absolute" else f"arm_{self.actions}"
        return ActionSpec(self.actions if self.moving_base else arm_mode, self.fps)

    @property
    def image_size(self) -> dict[str, Any]:
        """The render `width` and `height` at which letterboxing needs no resampling."""
        return {"width": self.size, "height": self.size * 3 // 4}


class ServedPolicy:
    """Call it as the skill environment's `performer`, or give `Benchmark.evaluate` its `for_row`.

    Every attempt, and every whole row, opens a new connection. `name` identifies the checkpoint that `url` serves,
    which the protocol does not report, and is stored with the results.
    """

    def __init__(self, url: str, name: str | None = None, **settings: Any) -> None:
        check_server_url(url)
        self.url = url
        self.name = name
        self.settings = validate_config(PolicyConfig, settings)

    def describe_settings(self) -> dict[str, JsonValue]:
        """Return the settings that can change a rollout."""
        return self.settings.model_dump(mode="json", exclude={"timeout_s"})

    def wait_for_server(self) -> None:
        """Raise a `PolicyServerError` unless the server accepts a connection within `timeout_s`."""
        PolicyClient(self.url, self.settings.timeout_s).close()

    def __call__(self, handover: Handover) -> None:
        """Run one attempt at `handover`, until it succeeds or `settings.steps` policy steps have passed."""
        rollout = handover.rollout
        settings = self.settings
        action_spec = settings.action_spec
        prompt = getattr(settings.prompts, handover.skill).format(
            instruction=handover.instruction,
            object=handover.obj,
            source=handover.source or "the hand",
            destination=handover.destination,
        )
        decoder = ActionDecoder(action_spec, rollout.data.ctrl)
        start_qpos = rollout.qpos
        remaining_steps = settings.steps
        with closing(PolicyClient(self.url, settings.timeout_s)) as client:
            while remaining_steps:
                images = {camera: handover.picture(camera) for camera in POLICY_CAMERAS}
                observation = action_spec.encode_observation(rollout.qpos, rollout.qvel, start_qpos) | images
                actions, _ = self._request_chunk(
                    client, observation, prompt, rollout.task.episode_id, rollout not in _STARTED_ROLLOUTS
                )
                _STARTED_ROLLOUTS.add(rollout)
                for action in actions[:remaining_steps]:
                    controls = decoder.decode_action(action, rollout.data.qpos)
                    first_yaw = controls[0, YAW_INDEX]
                    controls[:, YAW_INDEX] += unwrap_yaw(first_yaw, rollout.data.qpos[YAW_INDEX]) - first_yaw
                    rollout.step(controls)
                    remaining_steps -= 1
                    if handover.is_done():
                        return

    def for_row(self, view: Any) -> Callable[[Observation], dict[str, Any]]:
        """Return the agent for the row of `view`. It needs `settings.action_spec` and the `POLICY_CAMERAS`."""
        prompt = self.settings.prompts.row.format(query=view.query, commands=" ".join(view.commands))
        client = PolicyClient(self.url, self.settings.timeout_s)
        is_first_request = True

        def get_action(observation: Observation) -> dict[str, Any]:
            nonlocal is_first_request
            actions, done = self._request_chunk(client, observation, prompt, view.id, is_first_request)
            is_first_request = False
            return {"control": actions, "done": done}

        return get_action

    def _request_chunk(
        self, client: PolicyClient, observation: Mapping[str, Any], prompt: str, episode_id: str, reset: bool
    ) -> tuple[np.ndarray, bool]:
        settings = self.settings
        keys = settings.keys
        position = observation["position"]
        request = {
            keys.exterior: _letterbox_image(observation[POLICY_CAMERAS[0]], settings.size),
            keys.wrist: _letterbox_image(observation[POLICY_CAMERAS[1]], settings.size),
            keys.joints: position[-8:-1],
            keys.gripper: position[-1:],
            **({keys.base: position[:3]} if settings.moving_base else {}),
            keys.prompt: prompt,
            keys.episode: episode_id,
            keys.reset: reset,
        }
        actions, done = client.request_actions(request, keys.actions, keys.done, len(position))
        if settings.actions != "absolute":
            actions[:, :-1] *= settings.scale
        return actions[: settings.play], done


def _letterbox_image(image: np.ndarray, size: int) -> np.ndarray:
    return np.asarray(ImageOps.pad(Image.fromarray(image), (size, size), Image.Resampling.BILINEAR))
