"""Train on the records and write what `predict` reads."""

from pathlib import Path
from typing import Any

from camels.api.keywords import checked
from camels.api.options import Folder
from camels.api.outputs import output_folder
from camels.errors import CamelsError, InputError
from camels.publishing.server import named_repository
from camels.records.store import read_donations, revision
from camels.records.table import count_datasets
from camels.selection import gate as gates
from camels.selection.benchmark import benchmark_report
from camels.selection.learners import LEARNERS
from camels.selection.model import Model
from camels.selection.release import MANIFEST, Release, write_release
from camels.selection.trust import trusted_tables


@checked
def release(
    out: Folder,
    records: Folder = "records",
    *,
    previous: Folder | None = None,
    gate: bool = True,
    repo: str | None = None,
    learner: str = "camels",
    benchmark: bool = True,
) -> dict[str, Any]:
    """Write a model and a score table for each protocol into `out`, with checksums and the benchmark's report.

    Nothing is written if the advice is clearly worse than that of `previous`, by default the release in `out`.
    Another `learner` than ours is stored by name, and `predict` trains it from the score table.
    """
    chosen, repository, folder = LEARNERS[learner], named_repository(repo), output_folder(out)
    compared = gate and (previous is not None or (folder / MANIFEST).exists())
    last = gates.picks_of(Release.open(Path(previous or folder))) if compared else {}
    donations = read_donations(Path(records))
    if not donations:
        raise InputError(f"{records} holds no records")
    tables = trusted_tables(donations)
    picks = gates.held_out_picks(tables, chosen)
    verdicts = gates.compare(tables, last, picks)
    for name, verdict in verdicts.items():
        if verdict["clearly_worse"]:
            raise CamelsError(
                f"the release is refused: on the reproduced records, regret for {name} rises from "
                f"{verdict['last']:.2%} to {verdict['new']:.2%}; retract the cause, or overrule this with --no-gate"
            )
    details = {
        "records": len(donations),
        "revision": revision(Path(records)),
        "repository": repository,
        "learner": chosen.name,
        "benchmark": benchmark_report(tables) if benchmark else None,
    }
    write_release(folder, [(table, Model.fit(table)) for table in tables], details, picks)
    return {"out": str(out), "records": len(donations), "datasets": count_datasets(tables), "gate": verdicts}
