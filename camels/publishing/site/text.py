"""Pages from templates, in which every value stays text."""

import math
import re
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from camels.rounding import significant

# Controls, which Markdown uses as placeholders, and overrides of the writing direction.
UNSEEN = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
SIGNIFICANT_TO_MARKUP = re.compile(r"""[][&<>"'`*_{}|\\#!~^=+$:]|-(?=-)|\A[- ]""")


def visible(text: str) -> str:
    return UNSEEN.sub(lambda found: ascii(found[0])[1:-1], text)


def escape(value: Any) -> Markup:
    """Text that reads as typed in HTML, in an attribute, in Markdown and in quoted front matter."""
    if isinstance(value, Markup):
        return value
    return Markup(SIGNIFICANT_TO_MARKUP.sub(lambda found: f"&#{ord(found[0])};", visible(str(value))))


def number(value: float, digits: int = 4) -> str:
    if not math.isfinite(value):
        return ""
    if abs(value) >= 10**digits or float(value).is_integer():
        return f"{value:,.0f}"
    return f"{significant(value, digits):,g}"


def fixed(value: float, decimals: int = 4) -> str:
    return f"{value:,.{decimals}f}" if math.isfinite(value) else ""


def percent(share: float, decimals: int = 2) -> str:
    return f"{share:,.{decimals}%}" if math.isfinite(share) else ""


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def inline_code(text: str) -> Markup:
    """Our own help texts, where backticks mark code."""
    parts = enumerate(" ".join(text.split()).split("`"))
    return Markup("").join(Markup("<code>%s</code>") % escape(part) if at % 2 else escape(part) for at, part in parts)


class Pages:
    """Writes Markdown into the folder that MkDocs will read."""

    def __init__(self, templates: Path, folder: Path, **shared: Any) -> None:
        self.folder = folder
        self.environment = Environment(
            loader=FileSystemLoader(templates),
            autoescape=True,
            finalize=escape,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
        self.environment.filters |= {made.__name__: made for made in (number, fixed, percent, counted, inline_code)}
        self.environment.globals |= shared

    def render(self, template: str, page: str, **values: Any) -> str:
        """`root` leads from the page back to the top, so that the site works under any path."""
        return self.environment.get_template(f"{template}.jinja").render(root="../" * page.count("/"), **values)

    def write(self, template: str, page: str, **values: Any) -> None:
        path = self.folder / f"{page}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(self.render(template, page, **values) + "\n", encoding="utf-8")
