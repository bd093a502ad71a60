"""A release: the score tables and the models learned from them, as arrays and JSON."""

import hashlib
import json
import re
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any
from zipfile import BadZipFile
from zlib import error as ZlibError

from camels.errors import InputError
from camels.files import home, move, scratch_in, write_text
from camels.progress import note
from camels.protocol.definition import Protocol
from camels.records.table import ScoreTable
from camels.selection.model import Model
from camels.version import __version__

FORMAT = 1
MANIFEST = "release.json"
PICKS = "picks.json"  # for the next release's gate
CHECKSUMS = "SHA256SUMS"
CURRENT = "current.json"  # names the downloaded release that is in use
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
                release.protocols, release.revision  # noqa: B018  (a damaged manifest fails here)
                return release
        except DAMAGE as error:
            raise InputError(f"{folder} is not a CaMeLS release: {error}") from None
        raise InputError(f"the release in {folder} needs a newer CaMeLS than {__version__}")

    @property
    def protocols(self) -> list[Protocol]:
        return [Protocol.from_json(pool["protocol"]) for pool in self.manifest["pools"]]

    @property
    def revision(self) -> int:
        """Grows with the records that the release was made from."""
        return int(self.manifest.get("revision", 0))

    @property
    def repository(self) -> str | None:
        return self.manifest.get("repository")

    @property
    def file_names(self) -> list[str]:
        """All but the checksums."""
        return [MANIFEST, PICKS, *(name(pool) for pool in self.protocols for name in (table_name, model_name))]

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
        table = self.table(protocol)
        return None if table is None else table.find(fingerprint)

    def _load(self, kind: Any, name: str) -> Any:
        try:
            return kind.load(self.folder / name)
        except DAMAGE as error:
            cure = "; run `camels update`" * self.folder.is_relative_to(downloads())
            raise InputError(f"the release file {self.folder / name} is damaged: {error}{cure}") from None


def table_name(protocol: Protocol) -> str:
    return f"scores-{protocol.hash[:12]}.npz"


def model_name(protocol: Protocol) -> str:
    return f"model-{protocol.hash[:12]}.npz"


def write_release(
    folder: Path, pools: list[tuple[ScoreTable, Model]], details: dict[str, Any], picks: dict[str, Any] | None = None
) -> None:
    """`details` go into the manifest. Nothing depends on the clock, so the same records give the same bytes."""
    listed = [{"protocol": table.protocol.to_json(), "datasets": len(table)} for table, _ in pools]
    manifest = {"format": FORMAT, "camels_version": __version__, "pools": listed, **details}
    names = sorted(Release(folder, manifest).file_names)
    with scratch_in(folder) as staged:  # a full disk must not leave the last release half replaced
        for table, model in pools:
            table.save(staged / table_name(table.protocol))
            model.save(staged / model_name(table.protocol))
        for name, content in ((PICKS, picks or {}), (MANIFEST, manifest)):
            write_text(staged / name, json.dumps(content, indent=1, allow_nan=False) + "\n")
        write_text(staged / CHECKSUMS, "".join(f"{checksum(staged / name)}  {name}\n" for name in names))
        for name in (*names, CHECKSUMS):
            move(staged / name, folder / name)
    for path in folder.glob("*.npz"):
        if re.fullmatch(r"(scores|model)-[0-9a-f]{12}", path.stem) and path.name not in names:
            path.unlink()  # of a protocol that the folder's last release had


def checksum(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def downloads() -> Path:
    return home() / "releases"


def open_release(pinned: str | PathLike[str] | None = None) -> Release:
    """The pinned release, or else the newest on this machine."""
    if pinned is not None:
        return Release.open(Path(pinned))
    shipped = Release.open(SHIPPED)
    try:
        current = json.loads((downloads() / CURRENT).read_bytes())
        fetched = Release.open(downloads() / current["folder"])
        # What `update` chose stands until a package with a later release from the same repository is installed.
        later = shipped.revision > max(fetched.revision, current["shipped_revision"])
        return shipped if later and shipped.repository in (None, fetched.repository) else fetched
    except (FileNotFoundError, NotADirectoryError):
        return shipped
    except DAMAGE:
        note("The downloaded release cannot be read, so the packaged one is used. Run `camels update`.")
        return shipped
