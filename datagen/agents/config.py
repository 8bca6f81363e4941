"""The options of `datagen eval`. Each attribute docstring is the option's help text."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, Field, NonNegativeFloat, PositiveFloat, field_validator, model_validator

from datagen.constants import CAMERAS


class _Options(BaseModel, frozen=True, extra="forbid", use_attribute_docstrings=True, allow_inf_nan=False):
    pass


class EvalConfig(_Options, frozen=True):
    """The settings that can change an answer, apart from the strategy."""

    model: Annotated[str, Field(min_length=1, max_length=200)]
    """the model's name on the server; several, comma-separated, share the rendered frames"""
    track: Literal["reading", "skills"] = "reading"
    """reading: the model answers in text; skills: it calls one skill per turn"""
    images: Annotated[int, Field(ge=1, le=1024)] = 8
    """maximum number of images in a memory; each frame of a clip counts"""
    camera: str = CAMERAS[0]
    """the camera of the chunks, of the image at the query, and of the built-in strategies"""
    prompts: dict[str, str] = {}
    """a YAML or JSON file that maps prompt names to the text that replaces them"""
    hear: bool = False
    """give the spoken commands to image-based strategies"""
    chunk_s: Annotated[int, Field(ge=1, le=3600)] = 16
    """duration of a chunk of the context, in seconds"""
    chunk_images: Annotated[int, Field(ge=1, le=256)] = 8
    """number of evenly spaced images per chunk"""
    picture_px: Annotated[int, Field(ge=16, le=4096)] = 640
    """maximum width and height of an image; larger ones are downscaled"""
    max_tokens: Annotated[int, Field(ge=1, le=1_000_000)] = 4096
    """maximum number of tokens in a reply, including reasoning"""
    extra_body: dict[str, Any] = {}
    """JSON to add to each request; null takes a key out, as in '{"temperature": null}'"""
    navigation: Literal["drive", "teleport"] = "drive"
    """skills track: drive or teleport"""
    budget: Annotated[float, Field(gt=0, le=100)] = 1.0
    """skills track: a multiple of each row's budget_steps"""
    max_turns: Annotated[int, Field(ge=1, le=500)] = 50
    """skills track: maximum number of skill calls per row"""
    repeats: Annotated[int, Field(ge=1, le=100)] = 1
    """skills track: number of rollouts per row"""
    policy: dict[str, Any] | None = None
    """skills track: the `url` of a server that picks and places, and its settings"""

    @field_validator("camera")
    @classmethod
    def _check_camera(cls, camera: str) -> str:
        if camera not in CAMERAS:
            raise ValueError(f"use one of {', '.join(CAMERAS)}")
        return camera

    @model_validator(mode="after")
    def _check_track_options(self) -> Self:
        if self.track != "reading":
            return self
        for name in ("navigation", "budget", "max_turns", "repeats", "policy"):
            if getattr(self, name) != type(self).model_fields[name].default:
                raise ValueError(f"{name} is for the skills track; add --track skills, or leave it out")
        return self


class ClientConfig(_Options, frozen=True):
    """How requests are sent and stored. None of it changes a reply."""

    base_url: str | None = None
    """the server, such as http://127.0.0.1:8000/v1; or set OPENAI_BASE_URL. The key is read from OPENAI_API_KEY"""
    concurrency: Annotated[int, Field(ge=1, le=512)] = 8
    """maximum number of concurrent requests to each model"""
    timeout_s: PositiveFloat = 600
    """seconds to wait for a reply"""
    retries: Annotated[int, Field(ge=0, le=100)] = 8
    """number of retries, with back-off, of a failed request"""
    price: tuple[NonNegativeFloat, NonNegativeFloat] | None = None
    """IN,OUT: dollars per million prompt tokens and per million reply tokens"""
    max_cost: PositiveFloat | None = None
    """stop, at most one request late, when these strategies' requests, earlier ones included, cost this many dollars"""
    same_model: bool = False
    """--base-url is a new address of the model whose replies are stored in --out; reuse them"""
    same_policy: bool = False
    """skills track: the stored results are of the checkpoint that --policy serves, at any URL; reuse them"""
    policy_workers: Annotated[int, Field(ge=1, le=512)] = 1
    """skills track: simultaneous rollouts with --policy; raise it only if the server keeps no shared state"""
    overwrite: bool = False
    """replace results in --out that have another dataset, policy or settings; the stored replies are kept"""
    score_refusals: bool = False
    """score a request that is rejected, filtered or refused as wrong, instead of leaving its strategy unfinished"""
    films: bool = False
    """skills track: save a video of each row's first rollout in films/, next to the answers"""
    dry_run: bool = False
    """send and write nothing; estimate the requests, images, tokens and cost"""
