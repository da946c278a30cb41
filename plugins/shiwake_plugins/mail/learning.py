"""Finding the boilerplate of some messages, in any language and without their labels.

Boilerplate recurs, stands beside a message's own words, and says nothing of them. A request that
many people word alike fails the second test, and a stock subject line fails the third.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from math import log

from shiwake_plugins.mail.clauses import WORD, Clause

FEWEST_ROWS, LEAST_SHARE = 5, 0.004
SHORTEST_BODY, LONG_CLAUSE = 2 * WORD, 10 * WORD
MOST_ALONE = MOST_IN_BODY = 1 / 3
COMPARED_ROWS = 200
TELLING_SHARE, TELLING_LIFT, TELLING_EVIDENCE = 0.2, 5, 12

Message = Sequence[Clause]


@dataclass(frozen=True)
class Boilerplate:
    """Hashes of whole clauses, and of the terms that mark a clause whose other words vary."""

    patterns: frozenset[int] = frozenset()
    markers: frozenset[int] = frozenset()

    @classmethod
    def learn(cls, messages: Sequence[Message]) -> Boilerplate:
        least = max(FEWEST_ROWS, LEAST_SHARE * len(messages))
        patterns = _recurring(({each.pattern for each in its} for its in messages), least)
        varying = [[each for each in its if each.pattern not in patterns] for its in messages]
        terms = _recurring(map(_terms_of, varying), 1)
        rarity = {term: log(1 + len(messages) / len(rows)) for term, rows in terms.items()}
        bodies = _Bodies([_body(its, rarity) for its in varying])
        markers = frozenset(
            term
            for term, rows in terms.items()
            if len(rows) >= least
            and bodies.counts[term] <= MOST_IN_BODY * len(rows)
            and bodies.are_unrelated([row for row in rows if term not in bodies.terms[row]])
        )
        # A signature may have passed for the body of a message whose request is a common one.
        marked = cls(markers=markers).marks
        bodies = _Bodies([_body([x for x in its if not marked(x)], rarity) for its in varying])
        return cls(frozenset(x for x in patterns if bodies.are_unrelated(patterns[x])), markers)

    def marks(self, clause: Clause) -> bool:
        """Whether a clause has a marker, and beside it little more than a name."""
        if self.markers.isdisjoint(clause.terms):
            return False
        own = self.own_size(clause)
        return own <= min(4 * WORD, WORD + clause.size - own)

    def own_size(self, clause: Clause) -> int:
        marked = self.markers.intersection(clause.terms)
        return clause.size - sum(map(clause.terms.__getitem__, marked))


class _Bodies:
    """The terms of what each message says that others do not."""

    def __init__(self, terms: list[frozenset[int]]) -> None:
        self.terms, self.counts = terms, Counter(chain(*terms))

    def are_unrelated(self, rows: list[int]) -> bool:
        """Whether these rows have bodies, which differ and have no more in common than any."""
        bodies = [self.terms[row] for row in rows[:COMPARED_ROWS]]
        distinct = set(filter(None, bodies))
        if bodies.count(frozenset()) > MOST_ALONE * len(bodies) or len(distinct) < FEWEST_ROWS:
            return False
        for term, count in Counter(chain(*distinct)).most_common():
            if count < TELLING_SHARE * len(distinct):
                break
            lift = count / len(distinct) / (self.counts[term] / len(self.terms))
            # The log of the likelihood ratio of two Poisson rates.
            if lift >= TELLING_LIFT and count * (log(lift) - 1 + 1 / lift) >= TELLING_EVIDENCE:
                return False
        return True


def _recurring(keys_by_row: Iterable[Iterable[int]], least: float) -> dict[int, list[int]]:
    """The rows of each key that at least so many have."""
    rows = defaultdict(list)
    for row, keys in enumerate(keys_by_row):
        for key in keys:
            rows[key].append(row)
    return {key: its_rows for key, its_rows in rows.items() if len(its_rows) >= least}


def _terms_of(clauses: Iterable[Clause]) -> frozenset[int]:
    return frozenset(chain(*(each.terms for each in clauses)))


def _body(clauses: Message, rarity: dict[int, float]) -> frozenset[int]:
    """The terms of the long clauses, and of the one that says most."""
    clauses = [each for each in clauses if each.size >= SHORTEST_BODY]
    if not clauses:
        return frozenset()
    main = max(clauses, key=lambda x: sum(size * rarity[term] for term, size in x.terms.items()))
    return _terms_of(each for each in clauses if each is main or each.size >= LONG_CLAUSE)
