"""The two kinds of expected failure. Any other exception is a bug, and stops a run with its traceback."""


class UserError(Exception):
    """Invalid input. The message names the value and how to correct it; commands print it without a traceback."""


class RejectionError(Exception):
    """A plan or an episode is unusable.

    `reason` is a short snake_case code, by which runs count rejections. `detail` describes this occurrence.
    """

    def __init__(self, reason: str, detail: str = "") -> None:
        super().__init__(reason, detail)
        self.reason = reason
        self.detail = detail

    def __str__(self) -> str:
        return f"{self.reason}: {self.detail}" if self.detail else self.reason
