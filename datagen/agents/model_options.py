"""Resolves the `model` option of `evaluate_model`, and the options that depend on it, to settings for each model."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from pydantic import BaseModel

from datagen.agents.client import get_base_url
from datagen.agents.config import ClientConfig, EvalConfig
from datagen.agents.local_model import LocalModelClient
from datagen.agents.templates import load_replacements
from datagen.errors import UserError
from datagen.utils.config_validation import validate_config


class ModelOptions(NamedTuple):
    config: EvalConfig
    client_config: ClientConfig
    local_client: LocalModelClient | None  # None for a served model.

    @property
    def url(self) -> str | None:
        return self.local_client.url if self.local_client else get_base_url(self.client_config)


def pop_model_options(options: dict[str, Any]) -> list[ModelOptions]:
    """Remove the fields of `EvalConfig` and `ClientConfig` from `options`, and return the settings of each model."""
    eval_values = _pop_fields(options, EvalConfig)
    client_values = _pop_fields(options, ClientConfig)
    eval_values["prompts"] = load_replacements(eval_values.get("prompts") or {})
    models = _list_models(eval_values.pop("model", None))
    urls = _expand_per_model("base_url", client_values.pop("base_url", None), len(models))
    price = client_values.pop("price", None)
    is_one_price = isinstance(price, list | tuple) and not any(isinstance(item, list | tuple) for item in price)
    prices = _expand_per_model("price", [price] if is_one_price else price, len(models))
    resolved = []
    for (name, local_client), url, model_price in zip(models, urls, prices, strict=True):
        config = validate_config(EvalConfig, eval_values | {"model": name})
        defaults = {"concurrency": 1} if local_client else {}  # A local model is rarely thread-safe.
        client_config = validate_config(
            ClientConfig, defaults | client_values | {"base_url": url, "price": model_price}
        )
        if client_config.films and config.track != "skills":
            raise UserError("--films is for the skills track; add --track skills, or leave it out")
        if client_config.max_cost:
            if not client_config.price:
                raise UserError(
                    "--max-cost needs --price IN,OUT, the dollars for a million tokens of prompt and of reply"
                )
            client_config = client_config.model_copy(update={"max_cost": client_config.max_cost / len(models)})
        resolved.append(ModelOptions(config, client_config, local_client))
    if len(resolved) > 1 and resolved[0].config.policy:
        raise UserError("--policy takes one --model, because the rollouts of several models would share its server")
    return resolved


def _pop_fields(options: dict[str, Any], config_class: type[BaseModel]) -> dict[str, Any]:
    return {name: options.pop(name) for name in config_class.model_fields if name in options}


def _list_models(model: object) -> list[tuple[object, LocalModelClient | None]]:
    """Return the name of each model in `model`, with a client if that model is a callable."""
    if isinstance(model, list | tuple) and model:
        return [entry for item in model for entry in _list_models(item)]
    if isinstance(model, str):
        return [(model, None)]
    if callable(model):
        return [(getattr(model, "__name__", type(model).__name__), LocalModelClient(model, is_named=False))]
    if isinstance(model, Mapping) and model and all(map(callable, model.values())):
        return [(name, LocalModelClient(function, is_named=True)) for name, function in model.items()]
    raise UserError(
        f"model={model!r:.60} is not a model; give a name on the server, a callable, a dict from names to callables, "
        "or a list of those"
    )


def _expand_per_model(name: str, value: object, model_count: int) -> list[object]:
    """Return one value of the option `name` per model. `value` is one value for all, or a list of one for each."""
    values = list(value) if isinstance(value, list | tuple) else [value]
    if len(values) == 1:
        return values * model_count
    if len(values) != model_count:
        flag = name.replace("_", "-")
        raise UserError(f"--{flag} has {len(values)} values and --model has {model_count}; give one, or one per model")
    return values
