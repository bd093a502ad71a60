"""Check records, as CI does; given their data, reproduce them."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any, Unpack

from camels.api.keywords import checked
from camels.api.options import Folder, RunOptions
from camels.errors import InputError
from camels.progress import printable
from camels.recommenders.portfolio import Choice
from camels.records import marks
from camels.records.problems import Problem
from camels.records.verification import file_problems, files_at, folder_of, is_marked


@checked
def verify(
    paths: Folder | Iterable[Folder] | None = None,
    *,
    data: Any = None,
    manifest: Folder | None = None,
    algorithms: Choice = None,
    folds: int | None = None,
    mark: bool = False,
    retract: str | None = None,
    base: str | None = None,
    head: str = "HEAD",
    summary: Folder | None = None,
    **options: Unpack[RunOptions],
) -> dict[str, Any]:
    """Check the records at `paths`, by default the folder `records`. `problems` names each fault's file and field.

    With `data`, or a `manifest` of many files, `algorithms` are run again, and `mark` marks what is reproduced.
    `retract` is a reason to retract the records for. With `base`, `paths` is a git clone, and what its commit `head`
    changes is checked as a donation; `summary` is a file for the reviewer's report.
    """
    given = [Path(paths)] if isinstance(paths, str | PathLike) else [Path(path) for path in paths or ()]
    modes = {"--data": data, "--manifest": manifest, "--retract": retract, "--base": base}
    chosen = [name for name, value in modes.items() if value is not None]
    rerunning = data is not None or manifest is not None
    if len(chosen) > 1:
        raise InputError(f"{' and '.join(chosen)} cannot be combined")
    if not rerunning and (mark or algorithms is not None or folds is not None):
        raise InputError("--mark, --algorithms and --folds need the data: add --data or --manifest")
    if base is None and (summary is not None or head != "HEAD"):
        raise InputError("--summary and --head belong to a pull request: add --base")
    if base is not None:
        return _review(given, base, head, summary)
    if retract is not None:
        return _retract(given, retract)
    files = files_at(given or [Path("records")])
    problems, extra = file_problems(files), {}
    records = [path for path in files if path.suffix == ".json"]
    if rerunning:
        from camels.api.reproduce import Rerun

        faulty = {problem.file for problem in problems}
        sound = [path for path in records if str(path) not in faulty and not is_marked(path, marks.RETRACTED)]
        rerun = Rerun(algorithms, folds, mark, options)
        if manifest is not None:
            rerun.with_manifest(sound, Path(manifest))
        elif sound or not problems:
            rerun.with_data(sound, data, named=set(given))
        problems, extra = problems + rerun.problems, {"reproduced": rerun.reproduced, "marks": rerun.marks}
    return _report(len(records), problems) | extra


def _report(checked: int, problems: list[Problem]) -> dict[str, Any]:
    return {"ok": not problems, "checked": checked, "problems": [problem._asdict() for problem in problems]}


def _review(given: list[Path], base: str, head: str, summary: Folder | None) -> dict[str, Any]:
    from camels.publishing.review import review
    from camels.publishing.summary import summary as summarise
    from camels.selection.release import open_release

    if len(given) > 1:
        raise InputError("with --base, PATH is one git clone")
    found = review(given[0] if given else Path(), base, head)
    if summary is not None:
        Path(summary).write_text(summarise(found, open_release()), encoding="utf-8")
    return _report(found.files, found.problems)


def _retract(given: list[Path], reason: str) -> dict[str, Any]:
    """Only files that are named one by one, so that a slip cannot retract a whole folder."""
    if not (given and reason.strip()):
        raise InputError("--retract needs a reason, and the paths of the records")
    for path in given:
        placed = len(path.absolute().parts) > 4 and len(path.absolute().parts[-3]) == 2
        if not (path.is_file() and placed and marks.MARK_PATH.fullmatch(marks.mark_path(marks.RETRACTED, path.stem))):
            raise InputError(f"{path} is not a record in its place in a records folder")
    fields = {"reason": printable(reason.strip())}
    written = [marks.write_mark(folder_of(path), marks.RETRACTED, path.stem, fields) for path in given]
    return _report(0, []) | {"marks": list(map(str, written))}
