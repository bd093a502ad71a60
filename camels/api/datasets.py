"""The data sets that CaMeLS knows by name."""

from collections import defaultdict
from typing import Any

from camels.api.keywords import checked
from camels.data import catalogue
from camels.data.download import is_cached
from camels.records.table import Listing
from camels.selection.release import open_release


@checked
def datasets(search: str | None = None) -> dict[str, Any]:
    """The catalogue and the named data sets on record, or those whose name, family or domain contains `search`."""
    listings: dict[str, Listing] = {}
    tasks, records = defaultdict(set), defaultdict(set)
    for table in open_release().tables():
        for listing in table.datasets:
            if listing.name and listing.reproduced:  # anyone can type a name, so `predict` trusts no other
                listings.setdefault(listing.name, listing)
                tasks[listing.name].add(table.protocol.task)
                records[listing.name].update(listing.records)
    known = catalogue.entries()
    rows = [
        _describe(known.get(name) or listings[name]) | {"records": len(records[name]), "tasks": sorted(tasks[name])}
        for name in sorted(known.keys() | listings.keys())
    ]
    word = (search or "").casefold()
    return {"datasets": [row for row in rows if word in f"{row['name']} {row['family']} {row['domain']}".casefold()]}


def _describe(source: catalogue.Entry | Listing) -> dict[str, Any]:
    about = {"name": source.name, "family": source.family, "domain": source.domain, "credit": source.credit}
    if isinstance(source, Listing):
        return about | {"terms": None, "url": None, "data": None}
    data = "cached" if is_cached(source) else "by hand" if source.offline else "download"
    return about | {"terms": source.terms, "url": source.url, "data": data}
