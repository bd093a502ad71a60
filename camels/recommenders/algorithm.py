"""What a registry entry is, and what its adapter receives and returns."""

import time
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from camels.data.interactions import Interactions, Shape

if TYPE_CHECKING:
    from camels.recommenders.scorer import Scorer

Settings = Mapping[str, Any]  # JSON values
Result = TypeVar("Result")


class NotApplicableError(Exception):
    """Raised by an adapter when its algorithm is not defined for this data."""


@dataclass(frozen=True)
class Range:
    """Values for `tune` to search: whole numbers if both ends are."""

    low: float
    high: float
    log: bool = False
    effort: bool = False  # more only averages out noise: not searched, but raised as far as time allows


@dataclass
class Training:
    """Rows to fit on. Every user and item has a row, and ratings are mapped to 1-5."""

    data: Interactions
    seed: int = 0
    memo: dict[Hashable, tuple[Any, float, int]] = field(default_factory=dict)
    charged: set[Hashable] = field(default_factory=set)
    reused_seconds: float = 0.0
    reused_bytes: int = 0

    def shared(self, key: Hashable, compute: Callable[[], Result]) -> Result:
        """Work done once for several algorithms. Each is still charged its time and memory. Calls must not nest."""
        import psutil

        if key not in self.memo:
            memory = psutil.Process().memory_info
            start, resident = time.process_time(), memory().rss
            self.memo[key] = compute(), time.process_time() - start, max(0, memory().rss - resident)
        elif key not in self.charged:
            self.reused_seconds += self.memo[key][1]
            self.reused_bytes += self.memo[key][2]
        self.charged.add(key)
        return self.memo[key][0]


class Fit(NamedTuple):
    scorer: "Scorer"
    library_model: Any = None


def _linear_bytes(shape: Shape, settings: Settings) -> float:
    return 100 * shape.rows


def _linear_seconds(shape: Shape, settings: Settings) -> float:
    return 1e-5 * shape.rows


@dataclass(frozen=True)
class Algorithm:
    """An algorithm with its settings: `library.Name` or `library.Name:variant`."""

    name: str
    tasks: tuple[str, ...]
    fit: Callable[..., Fit] | str  # (training, **settings); "module:function" keeps the library unloaded until used
    settings: Settings = field(default_factory=dict)
    space: Mapping[str, Range | tuple[Any, ...]] = field(default_factory=dict)  # a tuple lists choices
    memory: Callable[[Shape, Settings], float] = _linear_bytes  # peak bytes, to refuse a run before it allocates
    seconds: Callable[[Shape, Settings], float] = _linear_seconds  # rough fit time; records correct its scale
    shares: Callable[[Settings], Hashable] | None = None  # runs with equal keys go to one worker, one after another
    library: str = ""  # the distribution whose version is recorded
    summary: str = ""
    shares_fit: bool = False  # runs with equal keys only read one model differently, so they time out together
    first_try: Settings = field(default_factory=dict)  # what `tune` changes first in the best entry

    @property
    def base_name(self) -> str:
        return self.name.partition(":")[0]

    def variant(self, label: str, **settings: Any) -> "Algorithm":
        return replace(self, name=f"{self.base_name}:{label}", settings={**self.settings, **settings})

    def load(self) -> Callable[..., Fit]:
        return resolve_name(self.fit) if isinstance(self.fit, str) else self.fit
