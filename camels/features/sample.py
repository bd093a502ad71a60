"""A bounded sample for the probes, the same for every copy of a data set."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from camels.data.canonical import canonical
from camels.data.colours import Colours
from camels.data.interactions import Interactions
from camels.protocol.fold import Fold
from camels.protocol.splits import FOLDS, deal

PROBE_SEED = 7  # not the protocol's: probes must not see the folds that they are to predict


def sample_users(data: Interactions, colours: Colours, most_rows: int) -> Interactions:
    """Whole users, up to about `most_rows` rows, in canonical order."""
    if len(data) > most_rows:
        by_colour = np.argsort(colours.users, kind="stable")
        chosen = np.zeros(data.n_users, bool)
        chosen[by_colour[: max(2, np.searchsorted(np.cumsum(data.user_counts[by_colour]), most_rows))]] = True
        data, users, items = data.take(np.repeat(chosen, data.user_counts)).compact()
        colours = Colours(colours.users[users], colours.items[items])
    return replace(canonical(data, colours)[0], times=None)


def probe_folds(sample: Interactions, count: int) -> Iterator[Fold]:
    folds = deal(sample, PROBE_SEED)
    for number in range(min(FOLDS, max(1, count))):
        yield Fold(sample.take(folds != number), sample.take(folds == number), sample.scale)
