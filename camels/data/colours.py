"""Colour refinement: names for users and items that depend on the data's structure and not on its ids."""

import hashlib
from typing import NamedTuple

import numpy as np

from camels.data.arrays import blocks, mix
from camels.data.interactions import Interactions

ROUNDS = 3


class Graph(NamedTuple):
    users: np.ndarray
    items: np.ndarray
    labels: np.ndarray  # odd 64-bit numbers, equal for rows that say the same

    @classmethod
    def of(cls, data: Interactions) -> "Graph":
        labels = np.empty(len(data), np.uint64)
        for block in blocks(len(data)):
            labels[block] = mix(data.values[block].view(np.uint32))
        if data.times is not None:
            # Only the order of times counts, so their unit and zone do not.
            labels = mix(labels + mix(np.unique(data.times, return_inverse=True)[1], seed=1))
        labels |= np.uint64(1)
        return cls(data.users, data.items, labels)

    def take(self, rows: np.ndarray) -> "Graph":
        return Graph(self.users[rows], self.items[rows], self.labels[rows])


class Colours(NamedTuple):
    users: np.ndarray
    items: np.ndarray


def recolour(
    own: np.ndarray, members: np.ndarray, other: np.ndarray, neighbours: np.ndarray, labels: np.ndarray
) -> np.ndarray:
    """Mix each colour with the sum, which no order changes, over its rows of neighbour's colour times label."""
    totals = mix(own, seed=2)
    for block in blocks(len(labels)):
        np.add.at(totals, members[block], other.take(neighbours[block]) * labels[block])
    return mix(totals)


def refine(graph: Graph, colours: Colours) -> Colours:
    users = recolour(colours.users, graph.users, colours.items, graph.items, graph.labels)
    return Colours(users, recolour(colours.items, graph.items, users, graph.users, graph.labels))


def row_colours(graph: Graph, colours: Colours) -> np.ndarray:
    """One number for each (user colour, item colour, label)."""
    rows, item_colours = np.empty_like(graph.labels), mix(colours.items, seed=3)
    for block in blocks(len(rows)):
        rows[block] = colours.users.take(graph.users[block])
        rows[block] += item_colours.take(graph.items[block]) * graph.labels[block]
    return rows


def identify(data: Interactions) -> tuple[str, Colours]:
    """The fingerprint, and the colours that it was made from."""
    graph = Graph.of(data)
    colours = Colours(mix(np.zeros(data.n_users)), mix(np.ones(data.n_items)))
    for _ in range(ROUNDS):
        colours = refine(graph, colours)
    rows = row_colours(graph, colours)
    rows.sort()
    digest = hashlib.sha256(f"camels 1 {data.n_users} {data.n_items}\n".encode())
    digest.update(rows.astype("<u8", copy=False).data)
    return digest.hexdigest(), colours
