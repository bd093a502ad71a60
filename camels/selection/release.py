"""A release: the score tables and the models learned from them, as arrays and JSON."""

import json
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any
from zipfile import BadZipFile
from zlib import error as ZlibError

import numpy as np

from camels.errors import InputError
from camels.files import write_text
from camels.protocol.definition import Protocol
from camels.records.table import ScoreTable
from camels.selection.model import Model
from camels.version import __version__

FORMAT = 1
MANIFEST = "release.json"
SHIPPED = Path(__file__).parents[1] / "shipped"
DAMAGE = OSError, ValueError, KeyError, TypeError, EOFError, BadZipFile, ZlibError


@dataclass
class Release:
    """Files are read when first needed. `predict` needs two of them."""

    folder: Path
    manifest: dict[str, Any]
    _tables: dict[Protocol, ScoreTable] = field(default_factory=dict)

    @classmethod
    def open(cls, folder: Path) -> "Release":
        try:
            release = cls(folder, json.loads((folder / MANIFEST).read_bytes()))
            if release.manifest["format"] <= FORMAT:
                release.protocols  # noqa: B018  (a damaged list fails here)
                return release
        except DAMAGE as error:
            raise InputError(f"{folder} is not a CaMeLS release: {error}") from None
        raise InputError(f"the release in {folder} needs a newer CaMeLS than {__version__}")

    @property
    def protocols(self) -> list[Protocol]:
        return [Protocol.from_json(pool["protocol"]) for pool in self.manifest["pools"]]

    def table(self, protocol: Protocol) -> ScoreTable | None:
        if protocol in self.protocols and protocol not in self._tables:
            self._tables[protocol] = self._load(ScoreTable, table_name(protocol))
        return self._tables.get(protocol)

    def tables(self) -> list[ScoreTable]:
        return [table for table in map(self.table, self.protocols) if table is not None]

    def model(self, protocol: Protocol) -> Model:
        model: Model = self._load(Model, model_name(protocol))
        return model

    def find(self, protocol: Protocol, fingerprint: str) -> ScoreTable | None:
        """The one row of a data set on record."""
        if (table := self.table(protocol)) is None:
            return None
        found = table.take(np.array([listing.fingerprint == fingerprint for listing in table.datasets]))
        return found if len(found) else None

    def _load(self, kind: Any, name: str) -> Any:
        try:
            return kind.load(self.folder / name)
        except DAMAGE as error:
            raise InputError(f"the release file {self.folder / name} is damaged: {error}") from None


def table_name(protocol: Protocol) -> str:
    return f"scores-{protocol.hash[:12]}.npz"


def model_name(protocol: Protocol) -> str:
    return f"model-{protocol.hash[:12]}.npz"


def write_release(folder: Path, pools: list[tuple[ScoreTable, Model]], details: dict[str, Any]) -> None:
    """`details` go into the manifest."""
    for table, model in pools:
        table.save(folder / table_name(table.protocol))
        model.save(folder / model_name(table.protocol))
    listed = [{"protocol": table.protocol.to_json(), "datasets": len(table)} for table, _ in pools]
    manifest = {"format": FORMAT, "camels_version": __version__, "pools": listed, **details}
    write_text(folder / MANIFEST, json.dumps(manifest, indent=1, allow_nan=False) + "\n")


def open_release(pinned: str | PathLike[str] | None = None) -> Release:
    """The pinned release, or else the newest on this machine."""
    return Release.open(SHIPPED if pinned is None else Path(pinned))
