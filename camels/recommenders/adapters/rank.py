"""How many factors a ranking model can use."""

from camels.data.interactions import Interactions


def usable_rank(data: Interactions, rank: int) -> int:
    """At most half the full rank: near it, a model copies its training rows and gives every other item zero."""
    return max(1, min(rank, data.n_users // 2, data.n_items // 2))
