"""The command-line options that configure a policy server."""

import argparse
from typing import TYPE_CHECKING, Any

from datagen.errors import UserError
from datagen.utils.config_validation import validate_config

if TYPE_CHECKING:
    from datagen.env.policy_client import ServedPolicy

DEFAULT_ROLLOUT_FILE = "rollouts.jsonl"  # verdicts are stored by default, since a server can fail at any row


def add_policy_arguments(parser: argparse.ArgumentParser, required: bool = False) -> None:
    add_argument = parser.add_argument
    add_argument("--policy", required=required, metavar="ws://HOST:PORT", help="a server of openpi's protocol")
    add_argument(
        "--policy-name", metavar="NAME", help="names the served checkpoint; results of another name are never reused"
    )
    add_argument(
        "--policy-set", nargs="+", action="extend", default=[], metavar="KEY=VALUE", help="such as actions=droid"
    )
    add_argument("--same-policy", action="store_true", help="the stored results are of this checkpoint, at any URL")


def create_served_policy(args: argparse.Namespace) -> ServedPolicy | None:
    """Return the policy that `args` describe, or None without `--policy`. The server is not contacted."""
    if not args.policy:
        if args.policy_set or args.policy_name or args.same_policy:
            raise UserError("--policy-set, --policy-name and --same-policy need a --policy")
        return None
    from datagen.env.policy_client import PolicyConfig, ServedPolicy

    settings = validate_config(PolicyConfig, _parse_settings(args.policy_set))
    return ServedPolicy(args.policy, args.policy_name, **settings.model_dump())


def _parse_settings(assignments: list[str]) -> dict[str, Any]:
    """Return the nested dict of `assignments` such as `fps=10` and `keys.prompt=task`."""
    settings: dict[str, Any] = {}
    for assignment in assignments:
        key, equals_sign, value = assignment.partition("=")
        group, dot, name = key.rpartition(".")
        section = settings.setdefault(group, {}) if dot else settings
        if not equals_sign or not isinstance(section, dict) or name in section:
            raise UserError(f"--policy-set {assignment}: give each key once, as KEY=VALUE")
        section[name] = value
    return settings
