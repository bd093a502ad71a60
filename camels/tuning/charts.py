"""The report's few kinds of chart, as SVG text that needs no script."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

import numpy as np

WIDTH, HEIGHT = 420, 280
LEFT, RIGHT, TOP, BOTTOM = 76, 396, 14, 232
WORST, BEST = np.array([214, 226, 240]), np.array([12, 52, 110])
INK = "#2a69b0"


@dataclass(frozen=True)
class Axis:
    """Over numbers, or over choices if its values are not numbers."""

    title: str
    values: Sequence[Any]
    log: bool = False

    def layout(self, start: float, end: float) -> tuple[np.ndarray, list[tuple[float, str]]]:
        """Where each value lies between two pixels, and the ticks."""
        if any(isinstance(value, bool) or not isinstance(value, int | float) for value in self.values):
            names = sorted(set(map(str, self.values)))
            numbers = np.array([names.index(str(value)) for value in self.values], float)
            ticks, ends = [(float(place), name) for place, name in enumerate(names)], [-0.5, len(names) - 0.5]
        else:
            log = self.log and min(self.values) > 0
            numbers = np.log(self.values) if log else np.array(self.values, float)
            pad = 0.05 * np.ptp(numbers) or 0.01 * abs(numbers[0]) or 1
            ends = [numbers.min() - pad, numbers.max() + pad]
            marks = np.unique(np.linspace(numbers.min(), numbers.max(), 4))
            ticks = [(mark, f"{np.exp(mark) if log else mark:.4g}") for mark in marks]
        return np.interp(numbers, ends, [start, end]), [(np.interp(at, ends, [start, end]), text) for at, text in ticks]


def _text(x: float, y: float, text: str, anchor: str = "middle", extra: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" {extra}>{escape(text)}</text>'


def _svg(label: str, parts: Sequence[str], height: int = HEIGHT) -> str:
    return f'<svg viewBox="0 0 {WIDTH} {height}" role="img" aria-label="{escape(label)}">{"".join(parts)}</svg>'


def scatter(
    across: Axis, up: Axis, tips: Sequence[str], shades: Sequence[float] | None = None, steps: Sequence[int] = ()
) -> str:
    """`shades` run from 0 (pale) to 1. A staircase joins the points at the positions in `steps`."""
    (xs, x_ticks), (ys, y_ticks) = across.layout(LEFT, RIGHT), up.layout(BOTTOM, TOP)
    parts = [f'<path d="M{x:.0f} {TOP}V{BOTTOM}" class="grid"/>' + _text(x, BOTTOM + 16, text) for x, text in x_ticks]
    parts += [
        f'<path d="M{LEFT} {y:.0f}H{RIGHT}" class="grid"/>' + _text(LEFT - 5, y + 4, text, "end") for y, text in y_ticks
    ]
    parts.append(_text((LEFT + RIGHT) / 2, HEIGHT - 10, across.title))
    parts.append(_text(-(TOP + BOTTOM) / 2, 12, up.title, extra='transform="rotate(-90)"'))
    if len(steps):
        stairs = "".join(f"H{xs[step]:.1f}V{ys[step]:.1f}" for step in steps[1:])
        parts.append(f'<path d="M{xs[steps[0]]:.1f} {ys[steps[0]]:.1f}{stairs}H{RIGHT}" class="best"/>')
    for place, (x, y, tip) in enumerate(zip(xs, ys, tips, strict=True)):
        fill = INK if shades is None else "#" + bytes((WORST + (BEST - WORST) * shades[place]).astype(np.uint8)).hex()
        parts.append(f'<circle cx="{x:.1f}" cy="{y:.1f}" r="4" fill="{fill}"><title>{escape(tip)}</title></circle>')
    return _svg(f"{up.title} against {across.title}", parts)


def bars(label: str, shares: Mapping[str, float]) -> str:
    parts = []
    for place, (name, share) in enumerate(shares.items()):
        y, length = 6 + 26 * place, 240 * share
        parts.append(f'<rect x="130" y="{y}" width="{length:.1f}" height="18" fill="{INK}"/>')
        parts += [_text(124, y + 13, name, "end"), _text(135 + length, y + 13, f"{share:.0%}", "start")]
    return _svg(label, parts, 8 + 26 * len(shares))
