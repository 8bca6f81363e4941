"""Per-instance memoization of methods."""

from collections.abc import Callable
from functools import wraps
from typing import Any, cast


def cached_method[Method: Callable[..., Any]](method: Method) -> Method:
    """Memoize `method` by its positional arguments, storing the results on the instance.

    `functools.cache` would hold a reference to every instance, and so keep its recordings in memory.
    """

    @wraps(method)
    def call_cached(self: object, *arguments: object) -> object:
        results = vars(self).setdefault("_method_cache", {})
        if (method, arguments) not in results:
            results[method, arguments] = method(self, *arguments)
        return results[method, arguments]

    return cast(Method, call_cached)
