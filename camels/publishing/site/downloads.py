"""The files that the site offers: the scores as `camels export` gives them, and the model."""

from pathlib import Path
from zipfile import ZipFile, ZipInfo

import pandas as pd

from camels.publishing.site.board import Board
from camels.publishing.site.text import Pages
from camels.publishing.tidy import Tables, tidy, write_frame
from camels.selection.release import CHECKSUMS, Release, checksum


def write_downloads(pages: Pages, boards: list[Board], release: Release) -> None:
    folder = pages.folder / "downloads"
    folder.mkdir()
    _zip_release(release, folder / "model.zip")
    if boards:
        tables = tidy([board.table for board in boards])
        for name, frame in tables._asdict().items():
            write_frame(frame, folder / f"{name}.parquet")
        for board, protocol in zip(boards, tables.datasets["protocol"].unique(), strict=True):
            write_frame(_row_for_each_run(tables, protocol, board.metrics), folder / f"{board.slug}.csv")
    files = {path.name: (path.stat().st_size, checksum(path)) for path in sorted(folder.iterdir())}
    sums = "".join(f"{digest}  {name}\n" for name, (_, digest) in files.items())
    (folder / CHECKSUMS).write_bytes(sums.encode())
    pages.write("downloads", "downloads", files=files, manifest=release.manifest)


def _row_for_each_run(tables: Tables, protocol: str, metrics: list[str]) -> pd.DataFrame:
    own = (frame[frame["protocol"] == protocol] for frame in (tables.datasets, tables.runs, tables.scores))
    datasets, runs, scores = own
    keys = ["fingerprint", "algorithm"]
    wide = scores.pivot(index=keys, columns="metric", values="score").reindex(columns=metrics)
    about = datasets[["fingerprint", "name", "family", "domain", "credit", "reproduced"]]
    return about.merge(runs.drop(columns=["protocol", "task", "name"]), on="fingerprint").join(wide, on=keys)


def _zip_release(release: Release, path: Path) -> None:
    """Only the release's own files, whatever else its folder holds."""
    with ZipFile(path, "w") as archive:
        for name in (*release.file_names, CHECKSUMS):
            if (release.folder / name).is_file():
                archive.writestr(ZipInfo(name), (release.folder / name).read_bytes())
