"""How much each data set counts in learning."""

from collections import Counter, defaultdict

from camels.records.table import Listing

ANCHOR_FAMILIES = 10  # with fewer reproduced families there is nothing firmer to lean on, and all families weigh 1
UNREPRODUCED = 0.25  # of a family's weight
DONOR_SHARE, DONOR_LEAST = 0.03, 1.0  # one donor's unreproduced weight: this share of the reproduced, or at least this


def is_anchored(listings: list[Listing]) -> bool:
    return len({listing.family for listing in listings if listing.reproduced}) >= ANCHOR_FAMILIES


def weigh(listings: list[Listing], adders: list[set[str]]) -> list[Listing]:
    """`adders` holds, for each data set, those who added its records.

    Anyone can type a family's name, so its reproduced data sets share a weight that the others cannot touch.
    Its reproduced samples share one of their own.
    """
    shares = [(one.family, one.reproduced, one.reproduced and one.sample_of is not None) for one in listings]
    sizes = Counter(shares)
    weights = [1 / sizes[share] for share in shares]
    if is_anchored(listings):
        cap = max(DONOR_LEAST, DONOR_SHARE * len({listing.family for listing in listings if listing.reproduced}))
        doubted = {row: UNREPRODUCED * weights[row] for row, listing in enumerate(listings) if not listing.reproduced}
        claimed: dict[str, float] = defaultdict(float)
        for row, weight in doubted.items():
            for donor in adders[row]:
                claimed[donor] += weight / len(adders[row])
        for row, weight in doubted.items():
            granted = [min(1, cap / claimed[donor]) for donor in sorted(adders[row])]
            weights[row] = weight * sum(granted) / len(granted)
    return [listing._replace(weight=weight) for listing, weight in zip(listings, weights, strict=True)]
