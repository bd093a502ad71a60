"""Which column holds the users, the items, the values and the times."""

import re
from typing import NamedTuple

from camels.data.raw import ValueKind
from camels.data.reading.cells import is_blank, is_date, is_missing, is_moment, is_numeric, magnitude, mostly
from camels.data.reading.names import GUESS, Meaning, is_identifier, is_row_number, meaning, plain
from camels.data.reading.settings import NO_COLUMN, SLOTS, Settings
from camels.data.reading.table import Table, listed, shown
from camels.errors import InputError

KINDS: dict[str, ValueKind] = {"rating": "rating", "count": "count", "value": "unnamed"}
# Names this sure are believed, so that cells in an unknown spelling are reported and not passed over.
SURE_RANKS = {"rating": 3, "count": 1, "time": 3}
Chosen = dict[str, int | None]  # slot -> column; None where the user said that there is none


class Roles(NamedTuple):
    columns: dict[str, int]  # slot -> column: user, item, then value and time where they exist
    kind: ValueKind


def assign_roles(table: Table, settings: Settings) -> Roles:
    if len(table.sample) < 2:
        raise InputError(
            "it has one column, where user and item are needed; if it is text with a rare separator, "
            "pass --columns separator=SIGN"
        )
    chosen: Chosen = {SLOTS[role]: _position(table, role, column) for role, column in settings.roles.items()}
    taken = [column for column in chosen.values() if column is not None]
    if len(set(taken)) < len(taken):
        raise InputError("--columns gives one column two roles")
    if table.names is None:
        _by_position(table, chosen)
    else:
        _by_name(table, table.names, chosen)
    columns = {slot: column for slot in ("user", "item", "value", "time") if (column := chosen.get(slot)) is not None}
    return Roles(columns, _kind(table, columns.get("value"), settings))


def _kind(table: Table, column: int | None, settings: Settings) -> ValueKind:
    if column is not None and (said := settings.roles.keys() & {"rating", "count"}):
        return KINDS[said.pop()]
    if column is None or table.names is None:
        return "unnamed"
    found = meaning(table.names[column])
    return KINDS.get(found.role, "other") if found else "other"


def _position(table: Table, role: str, column: str | int) -> int | None:
    names, width = table.names or [], len(table.sample)
    if column == NO_COLUMN and role not in ("user", "item"):
        return None
    if isinstance(column, str):
        matches = [place for place, name in enumerate(names) if name.strip() == column]
        matches = matches or [place for place, name in enumerate(names) if plain(name) == plain(column) != ""]
        if len(matches) == 1:
            return matches[0]
        if matches or not column.isdecimal():
            have = f"its columns are {listed(names)}" if names else "it has no header"
            count = "several columns are" if matches else "no column is"
            raise InputError(f"{count} named {shown(column)}; {have}. A column's number works too, as in {role}=1")
        column = int(column) - 1
    if not 0 <= column < width:
        raise InputError(f"--columns puts the {role} in column {column + 1}, but there are {width} columns")
    return column


def _free(table: Table, chosen: Chosen) -> list[int]:
    return [column for column in range(len(table.sample)) if column not in chosen.values()]


def _only(table: Table, role: str, columns: list[int]) -> int:
    if len(columns) > 1:
        titles = [table.title(column) for column in columns]
        pick = titles[0] if titles.count(titles[0]) == 1 and titles[0].isidentifier() else columns[0] + 1
        none = "" if role in ("user", "item") else f", or {role}=- for none"
        raise InputError(f"{listed(titles)} could each be the {role}; choose one, as in --columns {role}={pick}{none}")
    return columns[0]


def _by_name(table: Table, names: list[str], chosen: Chosen) -> None:
    meanings = {column: found for column, name in enumerate(names) if (found := meaning(name))}
    for role in ("user", "item", "rating", "count", "value", "time"):
        fitting = {
            column: meanings[column]
            for column in _free(table, chosen)
            if column in meanings and meanings[column].role == role and _fits(meanings[column], table.sample[column])
        }
        if fitting and SLOTS[role] not in chosen:
            chosen[SLOTS[role]] = _only(table, role, _surest(fitting))
    _last_id(names, chosen, [column for column in _free(table, chosen) if column not in meanings])
    about_ids = {column for column, found in meanings.items() if found.role in ("user", "item")}
    rest = [column for column in _free(table, chosen) if column not in about_ids and not is_identifier(names[column])]
    moments = [column for column in rest if mostly(is_moment, table.sample[column])]
    if "time" not in chosen and len(moments) == 1 and len(names) <= 4:  # a wider table may hold any date
        chosen["time"] = moments[0]
    measures = [column for column in rest if column not in moments and mostly(is_numeric, table.sample[column])]
    if measures and "value" not in chosen:
        chosen["value"] = _only(table, "value", measures)


def _fits(found: Meaning, cells: list[str]) -> bool:
    """Whether the cells bear a name out: "Time" may hold "Weekend", and "note" a remark."""
    if found.role in ("user", "item") or found.rank < SURE_RANKS.get(found.role, 0):
        return True
    if found.role != "time":
        return mostly(lambda cell: bool(re.match(r"\W{0,3}(\d|true|false)", cell.lower())), cells)
    if found.rank == GUESS:
        return mostly(is_moment, cells)
    return is_blank(cells) or mostly(lambda cell: is_numeric(cell) or is_date(cell), cells)


def _surest(fitting: dict[int, Meaning]) -> list[int]:
    """The best-ranked columns. That one is an id decides only between columns about the same thing."""
    best = min(fitting.values())
    rivals = [(column, found) for column, found in fitting.items() if found.noun != best.noun]
    rivals = [(column, found) for column, found in rivals if found.rank // 2 == best.rank // 2]
    return sorted({column for column, found in fitting.items() if found == best} | {column for column, _ in rivals})


def _last_id(names: list[str], chosen: Chosen, unknown: list[int]) -> None:
    """Where one of user and item is known and a single column of ids is left, that is the other."""
    missing = [slot for slot in ("user", "item") if slot not in chosen]
    left = [column for column in unknown if is_identifier(names[column]) and not is_row_number(names[column])]
    if len(missing) == len(left) == 1:
        chosen[missing[0]] = left[0]
    elif missing:
        example = ",".join(f"{slot}=NAME" for slot in missing)
        raise InputError(
            f"cannot tell which of {listed(names)} is the {' and which the '.join(missing)}; pass --columns {example} "
            "(or shape=matrix if each item has a column, or header=no if these are data)"
        )


def _by_position(table: Table, chosen: Chosen) -> None:
    """Without a header: user, item, then a value and a time as far as they are plain to see."""
    sample = table.sample
    free = [column for column in _free(table, chosen) if not is_blank(sample[column])]
    for slot in ("user", "item"):
        if slot not in chosen:
            if not free or mostly(is_date, sample[free[0]]):
                raise _unclear(table, f"the {slot}")
            chosen[slot] = free.pop(0)
    moments = [column for column in free if mostly(is_moment, sample[column])]
    numbers = [column for column in free if column not in moments and mostly(is_numeric, sample[column])]
    if "value" not in chosen and (others := [column for column in free if column not in moments]):
        if others[0] not in numbers:
            raise _unclear(table, "the rating")
        chosen["value"] = first = numbers.pop(0)
        if _largest(sample[first]) > 1:  # beside a real scale, a 0/1 flag is no rival
            numbers = [column for column in numbers if _largest(sample[column]) > 1]
        if len(free) == 2 and numbers and _largest(sample[first]) <= 10 and _largest(sample[numbers[0]]) > 100:
            moments = numbers
        elif numbers:
            raise _unclear(table, "the rating")
    if "time" not in chosen and moments:
        chosen["time"] = _only(table, "time", moments)


def _largest(cells: list[str]) -> float:
    return max(magnitude(cell) for cell in cells if not is_missing(cell))


def _unclear(table: Table, what: str) -> InputError:
    row = listed([cells[0] for cells in table.sample if cells])
    return InputError(
        f"it has no header, and it is unclear which of its {len(table.sample)} columns ({row}) is {what}; "
        "list the roles in order, with - to skip a column, as in --columns user,item,-,rating"
    )
