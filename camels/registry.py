"""Named things that other packages can add to: algorithms, metrics, learners and tasks."""

from collections.abc import Callable, Iterable
from functools import cache, cached_property
from typing import Generic, Protocol, TypeVar

from camels.errors import CamelsError, InputError


class Named(Protocol):
    @property
    def name(self) -> str: ...


Entry = TypeVar("Entry", bound=Named)


@cache
def load_plugins() -> None:
    """Import every module that an installed package lists under the `camels.plugins` entry point."""
    from importlib.metadata import entry_points

    for plugin in entry_points(group="camels.plugins"):
        try:
            plugin.load()
        except Exception as error:
            raise CamelsError(f"the plugin {plugin.name} failed to load: {error}") from error


class Registry(Generic[Entry]):
    """Entries by name, in any letter case. Plugins load only when needed, which keeps `predict` quick."""

    def __init__(self, kind: str, built_in: Callable[[], Iterable[Entry]]) -> None:
        self.kind = kind
        self.built_in = cache(lambda: list(built_in()))

    @cached_property
    def _entries(self) -> dict[str, Entry]:
        return {entry.name.lower(): entry for entry in self.built_in()}

    def add(self, entry: Entry) -> None:
        if any(entry.name.lower() == own.name.lower() for own in self.built_in()):
            raise InputError(f"the {self.kind} {entry.name} is built in; choose another name")
        self._entries[entry.name.lower()] = entry

    def find(self, name: str) -> Entry | None:
        if name.lower() not in self._entries:
            load_plugins()
        return self._entries.get(name.lower())

    def __getitem__(self, name: str) -> Entry:
        if (entry := self.find(name)) is not None:
            return entry
        from difflib import get_close_matches

        close = get_close_matches(name.lower(), self._entries, cutoff=0.4) or list(self._entries)[:6]
        raise InputError(f"unknown {self.kind} {name!r}; try {', '.join(self._entries[key].name for key in close)}")

    def all(self) -> list[Entry]:
        load_plugins()
        return list(self._entries.values())
