"""What to run next: each algorithm gets time in proportion to what it is expected to gain."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain
from statistics import NormalDist
from typing import NamedTuple

from camels.recommenders.algorithm import Algorithm
from camels.recommenders.portfolio import ALGORITHMS
from camels.tuning.costs import Costs
from camels.tuning.history import Candidate, History, best_first, gain, noise
from camels.tuning.prior import Prior
from camels.tuning.samplers import offers, searched

# How far other settings usually move an algorithm's score, as a share of it. Far behind, they move it further.
DOUBT = {"rating": 0.012, "ranking": 0.1}
DOUBT_PER_GAP = 0.25
HOPELESS = 2.5  # doubts behind the baseline
OPENING = 3  # families whose best entry goes first, however long it fits
HELPER_FIT, HELPER_IMPORT = 0.15, 0.03  # the most that a helper takes: of the baseline's time, and of the budget
MOST_FAILURES = 3  # in a row, in one family

Affordable = Callable[[Algorithm], bool]


class _Option(NamedTuple):
    priority: float
    family: str
    entry: Algorithm | None  # None for a search of the family's settings


@dataclass
class Planner:
    history: History
    prior: Prior
    costs: Costs
    doubt: float
    sampler: str
    seed: int
    blending_budget: float = 0  # seconds of the search, if it wants helpers for a blend
    spent: dict[str, float] = field(default_factory=lambda: defaultdict(float))  # seconds, by family
    dropped: set[str] = field(default_factory=set)  # families that cannot beat the baseline
    exhausted: set[str] = field(default_factory=set)  # families with nothing new that time allows

    def next_fold(self, baseline: Candidate, folds: int, affordable: Affordable) -> Candidate | None:
        """A candidate goes on to another fold only while it may be the best of its family."""
        for candidate in (baseline, *self.history.candidates.values()):
            if candidate.running or candidate.retired or not 0 < candidate.folds < folds:
                continue
            if candidate is not baseline and candidate.folds >= baseline.folds + baseline.running:
                continue
            if (candidate is baseline or self._in_the_race(candidate, baseline)) and affordable(candidate.algorithm):
                return candidate
            candidate.retired = True
        return None

    def _in_the_race(self, candidate: Candidate, baseline: Candidate) -> bool:
        rival = best_first(self.history.families[candidate.family])[0]
        if candidate.family in self.dropped:  # it may still help a blend
            return rival is candidate and self.costs.seconds(candidate.algorithm) < self.costs.seconds(
                baseline.algorithm
            )
        # The rival has had the luck that made it the best, so a little behind is still level.
        return rival is candidate or gain(candidate.verdicts, rival.verdicts) > -0.5 * noise(
            candidate.verdicts, rival.verdicts
        )

    def next_candidate(self, baseline: Candidate, affordable: Affordable) -> Candidate | None:
        untried = [entry for entry in self.prior.entries if not self.history.find(entry) and affordable(entry)]
        for option in sorted(self._options(baseline, untried), key=lambda option: -option.priority):
            if option.entry is not None:
                return Candidate(option.entry, option.entry.name, searched=False)
            if (candidate := self._sample(option.family, affordable)) is not None:
                return candidate
            self.exhausted.add(option.family)
        return None

    def _options(self, baseline: Candidate, untried: list[Algorithm]) -> Iterator[_Option]:
        champions = {champion.family: champion for champion in self.history.champions()}
        unit = max(abs(baseline.verdicts[0].utility), 1e-9) if baseline.verdicts else 0
        # How far each family is behind the baseline, and how far the baseline is behind the leader.
        gaps = {name: -gain(one.verdicts, baseline.verdicts) / unit for name, one in champions.items() if unit}
        lead = -min([0, *(gap for name, gap in gaps.items() if champions[name].folds >= baseline.folds)])
        opening = [entry.base_name for entry in self.prior.leaders(OPENING)]
        self.dropped = set()
        for family in dict.fromkeys(entry.base_name for entry in self.prior.entries):
            members = self.history.families.get(family, [])
            if sum(one.status != "ok" for one in members[-MOST_FAILURES:]) == MOST_FAILURES:
                continue
            entry = next((entry for entry in untried if entry.base_name == family), None)
            if family in gaps:
                yield from self._known_options(champions[family], gaps[family], lead, entry)
            elif entry is not None and not any(one.running for one in members):
                gap = self._predicted_gap(entry.name) - self._predicted_gap(baseline.entry)
                helps = self._is_helper(entry, baseline)
                if self._hopeless(family, gap, 2) and not helps:
                    continue
                loads_quickly = self.costs.first_import(entry) <= self.costs.start_up(baseline.algorithm)
                first = family in opening and not members and loads_quickly
                priority = 1e9 - opening.index(family) if first else self._priority(entry, gap + lead, 2)
                yield _Option(max(priority, 1e8 if helps else 0), family, entry)

    def _is_helper(self, entry: Algorithm, baseline: Candidate) -> bool:
        """Far behind or not, an algorithm that errs differently improves a blend. A cheap one gets a single trial."""
        if self.costs.first_import(entry) >= HELPER_IMPORT * self.blending_budget:
            return False
        return self.costs.seconds(entry) <= HELPER_FIT * self.costs.seconds(baseline.algorithm)

    def _known_options(
        self, champion: Candidate, gap: float, lead: float, entry: Algorithm | None
    ) -> Iterator[_Option]:
        """The family's next entry, and a search around its best. The entry goes first unless it looks worse."""
        if self._hopeless(champion.family, gap, 1):
            return
        if entry is not None:
            worse = max(0, self._predicted_gap(entry.name) - self._predicted_gap(champion.entry))
            if worse <= HOPELESS * self.doubt:
                yield _Option(1.5 * self._priority(entry, gap + lead + worse, 1), champion.family, entry)
        if searched(champion.algorithm.space) and champion.family not in self.exhausted:
            yield _Option(self._priority(champion.algorithm, gap + lead, 1), champion.family, None)

    def _predicted_gap(self, name: str) -> float:
        return self.prior.gaps.get(name, self.doubt)

    def _doubt(self, gap: float, width: float) -> float:
        return math.hypot(width * self.doubt, DOUBT_PER_GAP * gap)

    def _hopeless(self, family: str, gap: float, width: float) -> bool:
        if gap > HOPELESS * self._doubt(gap, width):
            self.dropped.add(family)
        return family in self.dropped

    def _priority(self, algorithm: Algorithm, gap: float, width: float) -> float:
        """The expected improvement on the leader, for each second that the family will have had."""
        doubt, normal = self._doubt(gap, width), NormalDist()
        improvement = doubt * normal.pdf(gap / doubt) - gap * normal.cdf(-gap / doubt)
        seconds = self.spent[algorithm.base_name] + self.costs.seconds(algorithm) + self.costs.first_import(algorithm)
        return improvement / seconds

    def _sample(self, family: str, affordable: Affordable) -> Candidate | None:
        members = self.history.families[family]
        champion = best_first(members)[0]
        utilities = {one: gain(one.verdicts, champion.verdicts) for one in members if one.verdicts}
        failed = min(utilities.values()) - 1e-9
        tried = [(one.algorithm.settings, utilities.get(one, None if one.running else failed)) for one in members]
        start = champion.algorithm
        plain = ALGORITHMS.find(family)  # a variant's label would no longer describe the settings
        name = family if plain is not None and (plain.fit, plain.space) == (start.fit, start.space) else start.name
        sampled = offers(self.sampler, searched(start.space), tried, start.settings, self.seed)
        for params in chain([] if any(one.searched for one in members) else [start.first_try], sampled):
            algorithm = replace(start, name=name, settings={**start.settings, **params})
            if not self.history.find(algorithm) and affordable(algorithm):
                return Candidate(algorithm, champion.entry, searched=True)
        return None
