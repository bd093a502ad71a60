"""What verification finds."""

from typing import NamedTuple

Fault = tuple[str, str]  # a field, such as results[2].scores.rmse, and what is wrong with it
WHOLE_FILE = "(file)"


class Problem(NamedTuple):
    file: str
    field: str
    message: str

    def __str__(self) -> str:
        return f"{self.file}: {self.field}: {self.message}"


class UnreadableError(ValueError):
    """A file that is refused before its content is judged."""


def shorten(text: str, most: int = 200) -> str:
    """Messages quote the file, which can hold anything."""
    return text if len(text) <= most else f"{text[: most // 2]}...{text[-most // 2 :]}"
