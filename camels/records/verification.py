"""Checking the files of a records folder."""

from collections.abc import Iterable
from pathlib import Path

from camels.errors import InputError
from camels.progress import progress_bar
from camels.protocol.metrics import METRICS
from camels.protocol.tasks import TASKS
from camels.recommenders.portfolio import ALGORITHMS
from camels.records import marks
from camels.records.checks import all_faults
from camels.records.parsing import LINK, parse, read_bytes
from camels.records.problems import WHOLE_FILE, Problem, UnreadableError
from camels.records.store import files_under

BATCH = 500  # files; about as much work as starting a process
DEPTH = 4  # of a record in its records folder


def files_at(paths: Iterable[Path]) -> list[Path]:
    found: list[Path] = []
    for path in paths:
        if not (path.exists() or path.is_symlink()):
            raise InputError(f"{path} does not exist")
        found += files_under(path) if path.is_dir() else [path]
    return list(dict.fromkeys(found))


def folder_of(path: Path) -> Path:
    """The records folder that a record in its place belongs to."""
    whole = path.absolute()
    return Path(*whole.parts[:-DEPTH] or whole.parts[:1])


def is_marked(path: Path, kind: str) -> bool:
    return (folder_of(path) / marks.mark_path(kind, path.stem)).is_file()


def file_problems(paths: list[Path]) -> list[Problem]:
    """Many files are shared among the cores, unless this process knows names that a new one might not."""
    batches = [paths[start : start + BATCH] for start in range(0, len(paths), BATCH)]
    done: Iterable[list[Problem]] = map(_batch_problems, batches)
    if len(batches) > 2 and all(len(known.all()) == len(known.built_in()) for known in (ALGORITHMS, METRICS, TASKS)):
        from joblib import Parallel, delayed

        done = Parallel(n_jobs=-1, return_as="generator")(delayed(_batch_problems)(b, Path.cwd()) for b in batches)
    problems = []
    with progress_bar("Verifying", len(batches)) as advance:
        for found in done:
            problems += found
            advance(1)
    return problems


def _batch_problems(paths: list[Path], start: Path = Path()) -> list[Problem]:
    problems = []
    for path in paths:
        try:
            problems += [Problem(str(path), *fault) for fault in _faults((start / path).absolute())]
        except UnreadableError as error:
            problems.append(Problem(str(path), WHOLE_FILE, str(error)))
    return problems


def _faults(path: Path) -> list[tuple[str, str]]:
    if path.is_symlink():
        raise UnreadableError(LINK)
    if marks.kind_and_id(path):
        marks.read_mark(path)
    elif path.suffix == ".json":
        if not is_marked(path, marks.RETRACTED):
            return all_faults(parse(read_bytes(path)), path)
    elif not path.name.startswith(("README", "LICENSE")):
        raise UnreadableError("is neither a record nor a maintainer's mark")
    return []
