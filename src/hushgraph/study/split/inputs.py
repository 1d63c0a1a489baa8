"""All that the three servers must agree on before they compute."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from hushgraph.errors import InputError
from hushgraph.study.split.figures import Figure, plan_figures
from hushgraph.study.split.reports import report_size
from hushgraph.study.split.terms import SplitTerms

MAX_GROUPS = 256


class Groups(NamedTuple):
    """The groups' names, and for each position the number of its group. Both may be empty."""

    names: Sequence[str] = ()
    members: Sequence[int] = ()

    @classmethod
    def decode(cls, content: bytes, size: int) -> Groups:
        """Check groups that anyone may have written."""
        with suppress(ValueError, TypeError, RecursionError):
            names, members = json.loads(content)
            if (
                isinstance(names, list)
                and len(set(names)) == len(names) <= MAX_GROUPS
                and all(isinstance(name, str) for name in names)
                and len(members) == (size if names else 0)
                and all(type(group) is int and 0 <= group < len(names) for group in members)
            ):
                return cls(names, members)
        raise InputError(
            f"A study with helpers needs each person in one of at most {MAX_GROUPS} groups, or no "
            "groups at all."
        )

    def encode(self) -> bytes:
        """The groups as they travel."""
        return json.dumps(self, separators=(",", ":")).encode()


@dataclass(frozen=True)
class Inputs:
    """A closed study."""

    terms: SplitTerms
    groups: Groups
    reports: Mapping[int, bytes]
    """By position."""

    def __post_init__(self) -> None:
        size = report_size(self.terms)
        if any(at >= self.terms.size or len(body) != size for at, body in self.reports.items()):
            raise InputError("A report has the wrong length, or is of nobody on the roster.")

    @cached_property
    def digest(self) -> bytes:
        """What every hello and message is bound to."""
        whole = hashlib.sha256(b"hushgraph inputs" + self.terms.digest)
        whole.update(hashlib.sha256(self.groups.encode()).digest())
        for position, report in sorted(self.reports.items()):
            whole.update(position.to_bytes(4, "little") + hashlib.sha256(report).digest())
        return whole.digest()


def figures_of(terms: SplitTerms, groups: Groups) -> dict[str, Figure]:
    """What a study opens."""
    return plan_figures(
        terms.statistic, terms.epsilon, terms.protect, terms.max_contacts, len(groups.names)
    )
