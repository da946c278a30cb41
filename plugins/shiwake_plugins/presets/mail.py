"""Proposing the clean-up of mail, for texts that look like it."""

import re
from collections import Counter

import shiwake

SAMPLE_TEXTS, EDGE_CHARACTERS, EDGE_CLAUSES = 200, 300, 3
FEWEST_REPEATS, LEAST_MARKED, LEAST_REPEATING = 4, 0.05, 0.25

_MARK = re.compile(
    r"(?m)^[>＞]|[:：] [>＞]|wrote:|Original Message|(?:From|差出人)[:：]|^-- ?$|\w[@＠]\w+\.\w"
    r"|[Rr]egards,|^(?:Dear|Hi|Hello)\b.{0,30}$|お世話にな|よろしくお願い"
)
_BREAK = re.compile(r"[.!?,]\s|[\n。、，！？]")

_CLEAN_UP = shiwake.OptionalNormalizer(
    "mail",
    purpose="The texts look like mail, with quoted replies, signatures or other boilerplate.",
    trial_preset="fast",
    trial_classifier=("nbsvm", {"C": 1}),
)


def optional_clean_up(survey: shiwake.Survey) -> list[shiwake.OptionalNormalizer]:
    """The marks of mail are English or Japanese, but repeated openings and endings are in any."""
    texts = survey.sample(SAMPLE_TEXTS)
    marked = sum(bool(_MARK.search(_ends(text))) for text in texts)
    # Beside a long text, a stock opening or ending does no harm.
    edges = [_edge_clauses(text) for text in texts if len(text) <= 2 * EDGE_CHARACTERS]
    counts = Counter(clause for its_edges in edges for clause in its_edges)
    repeating = sum(any(counts[each] >= FEWEST_REPEATS for each in its) for its in edges)
    is_mail = marked > LEAST_MARKED * len(texts) or repeating > LEAST_REPEATING * len(texts)
    return [_CLEAN_UP] if is_mail else []


def _ends(text: str) -> str:
    if len(text) <= 2 * EDGE_CHARACTERS:
        return text
    return text[:EDGE_CHARACTERS] + text[-EDGE_CHARACTERS:]


def _edge_clauses(text: str) -> set[str]:
    clauses = [each.strip() for each in _BREAK.split(_ends(text))]
    clauses = [each for each in clauses if len(each) > 1]
    return {*clauses[:EDGE_CLAUSES], *clauses[-EDGE_CLAUSES:]} if len(clauses) > 1 else set()
