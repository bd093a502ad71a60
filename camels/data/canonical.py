"""An order of users and items that every shuffled or re-labelled copy of a data set shares."""

import numpy as np

from camels.data.arrays import mix, order_by
from camels.data.colours import Colours, Graph, recolour, refine, row_colours
from camels.data.interactions import Interactions, positions

MOST_TIE_BREAKS = 500


def canonical(data: Interactions, colours: Colours) -> tuple[Interactions, np.ndarray, np.ndarray]:
    """The data renumbered, and the old numbers of its users and items in their new order."""
    graph = Graph.of(data)
    colours = _break_ties(graph, colours)
    user_order = np.argsort(colours.users, kind="stable")
    user_places = positions(user_order, data.n_users)
    by_users = recolour(colours.items, graph.items, mix(user_places), graph.users, graph.labels)
    item_order = np.argsort(by_users, kind="stable")
    users, items = user_places[data.users], positions(item_order, data.n_items)[data.items]
    renumbered = Interactions(users, items, data.values, data.n_users, data.n_items, data.times)
    return renumbered.take(order_by(users, items)), user_order, item_order


def _class_sizes(colours: np.ndarray) -> np.ndarray:
    _, member_of, sizes = np.unique(colours, return_inverse=True, return_counts=True)
    return sizes[member_of]


def _break_ties(graph: Graph, start: Colours) -> Colours:
    """Refine until the order within each class of tied users no longer matters, on ever fewer rows."""
    final = Colours(start.users.copy(), start.items.copy())
    users, items = np.arange(len(start.users)), np.arange(len(start.items))
    tie_breaks = 0
    for _ in range(8 * MOST_TIE_BREAKS):
        before = Colours(final.users[users], final.items[items])
        user_ties, item_ties = _class_sizes(before.users), _class_sizes(before.items)
        if user_ties.max(initial=0) <= 1:
            break
        after = refine(graph, before)
        final.users[users], final.items[items] = after
        graph = graph.take((user_ties > 1)[graph.users] & (item_ties > 1)[graph.items])
        if (_class_sizes(after.users) == user_ties).all() and (_class_sizes(after.items) == item_ties).all():
            shared = np.bincount(graph.items, minlength=len(items))[graph.items] > 1
            # Where every user of a class has every item of a class, any order of them gives the same rows.
            partial = _class_sizes(row_colours(graph, after)) < user_ties[graph.users] * item_ties[graph.items]
            graph = graph.take(shared & partial)
            if not len(graph.users) or tie_breaks == MOST_TIE_BREAKS:
                break
            tie_breaks += 1
            chosen = users[graph.users[[np.argmin(after.users[graph.users])]]]
            final.users[chosen] = mix(final.users[chosen], seed=4)
        active_users, user_rows = np.unique(graph.users, return_inverse=True)
        active_items, item_rows = np.unique(graph.items, return_inverse=True)
        users, items, graph = users[active_users], items[active_items], Graph(user_rows, item_rows, graph.labels)
    return final
