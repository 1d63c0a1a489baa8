"""A ledger in plain words, for an impact assessment."""

from __future__ import annotations

import math
import textwrap
from datetime import date

from hushgraph.errors import printable
from hushgraph.privacy.guarantee import Cost
from hushgraph.privacy.ledger import Statement

_OF_TIES = (
    "The unit is one tie: all that the data holds about one pair of people, in both directions. "
    "Take two data sets that differ only in one tie."
)
_OF_PEOPLE = (
    "The unit is one person: all of that person's ties at once. Take two data sets that differ "
    "only in one person's ties."
)
_NOT_PROTECTED = (
    "The list of people and their groups, where a publication used them. Both count as public.",
    "Broad patterns, such as how closely two groups work together. These are meant to show.",
    "Ties that follow from other facts, such as a team that is known to work together.",
    "How many recipients each message has, where long lists of recipients were left out.",
    "The data itself, exact figures taken from it, and anything published without this ledger. "
    "Whoever runs the program sees the ties.",
)


def in_plain_words(statement: Statement, today: date) -> str:
    """Say what was published, the unit, the total and what it means, and what is not protected."""
    spent, of_people = statement.spent, statement.protect == "person"
    published = [
        f"{spend.time:%Y-%m-%d}: {printable(spend.what)}, at {spend.cost}"
        for spend in statement.spends
    ]
    together = (
        "Several people at once. The ties of k people together are protected only at k times ε."
        if of_people
        else "All of a person's ties at once. Any k ties together are protected only at k times "
        "ε, so it can show that someone has many contacts, or is close to some group."
    )
    sections: dict[str, list[str | list[str]]] = {
        "What was published": [
            "Each entry was charged before its result was made. The ledger does not record who "
            "received it.",
            published or ["Nothing."],
        ],
        "The guarantee": [
            f"Together these have differential privacy with {spent}. The budget is "
            f"{statement.total}, and {statement.remaining} is left.",
            f"{_OF_PEOPLE if of_people else _OF_TIES} {_meaning(spent, of_people)}",
        ],
        "What is not protected": [[together, *_NOT_PROTECTED]],
        "What this statement is": [
            "It describes a mathematical property of the results, provided that the software is "
            "correct; its privacy arguments have had no outside review. It is not legal advice, "
            "and it makes no claim that the results are anonymous in law, or that any law is met."
        ],
    }
    blocks = [f"STATEMENT OF PRIVACY SPENDING\n\nWritten on {today}, from a hushgraph ledger."]
    for heading, parts in sections.items():
        blocks += [f"{heading}\n{'-' * len(heading)}", *map(_wrapped, parts)]
    return "\n\n".join(blocks) + "\n"


def _meaning(spent: Cost, of_people: bool) -> str:
    epsilon, delta = map(float, spent)
    factor = f"{math.ceil(100 * math.exp(epsilon)) / 100:,g}" if epsilon < 9 else f"e^{epsilon:g}"
    secret = "one guess at that person's ties" if of_people else "that tie"
    beliefs = (prior / (prior + (1 - prior) * math.exp(-epsilon)) for prior in (0.01, 0.5))
    low, even = (f"{math.ceil(round(1000 * after, 9)) / 10:g}%" for after in beliefs)
    return (
        f"Any set of results is at most {factor} times as likely from one as from the other. A "
        f"reader who knew all the other ties, and gave {secret} a chance of 1%, can now give it at "
        f"most {low}. One who gave it an even chance can now be at most {even} sure."
        + f" These bounds may fail, with a chance of about δ={delta:g}." * bool(delta)
        + " At this total the guarantee is weak." * (epsilon > 5)
    )


def _wrapped(part: str | list[str]) -> str:
    if isinstance(part, str):
        return textwrap.fill(part, 88)
    hanging = textwrap.TextWrapper(88, "- ", "  ", break_long_words=False, break_on_hyphens=False)
    return "\n".join(map(hanging.fill, part))
