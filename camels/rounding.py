"""Numbers with no more digits than they mean."""


def significant(number: float, digits: int) -> float:
    return float(f"{number:.{digits}g}")
