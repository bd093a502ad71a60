"""Fitting the first algorithm that works, in this process, so that the library's own object stays reachable."""

import sys
from collections.abc import Sequence
from contextlib import redirect_stdout

import numpy as np

from camels.data.interactions import Interactions
from camels.errors import CamelsError
from camels.evaluation.jobs import MEGABYTE
from camels.evaluation.runner import check_installed
from camels.models.part import Part, frame_of
from camels.progress import note, progress_bar
from camels.protocol.definition import Protocol
from camels.recommenders.algorithm import Algorithm, Training
from camels.recommenders.fitting import fit_frame


def fit_first(
    algorithms: Sequence[Algorithm], seen: Interactions, liked: np.ndarray | None, memory_mb: float
) -> tuple[Part, list[dict[str, str]]]:
    """The part, and the algorithms that were passed over on the way to it."""
    frame, passed = frame_of(seen, liked), []
    for algorithm in algorithms:
        needed = algorithm.memory(frame.library_rows.shape, algorithm.settings) / MEGABYTE
        try:
            check_installed([algorithm])
            if needed > memory_mb:
                raise MemoryError(f"needs about {needed:,.0f} MB of memory, over {memory_mb:,.0f}")
            with progress_bar(f"Fitting {algorithm.name}", None), redirect_stdout(sys.stderr):
                fitted = fit_frame(algorithm, frame, Training(frame.library_rows, Protocol.seed))
        except Exception as error:  # a library can fail in any way
            reason = " ".join(str(error).split())[:200] or type(error).__name__
            passed.append({"algorithm": algorithm.name, "reason": reason})
            continue
        for skipped in passed:
            note(f"Passed over {skipped['algorithm']}: {skipped['reason']}")
        return Part(algorithm.name, dict(algorithm.settings), liked, fitted), passed
    raise CamelsError(f"nothing could be built. {'; '.join(': '.join(entry.values()) for entry in passed[:3])}")
