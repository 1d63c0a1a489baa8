"""All that the three servers must agree on before they compute, and how it reaches a helper."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from hushgraph.errors import InputError
from hushgraph.mechanisms.summary.one_round import Grouping
from hushgraph.study.split.reports import report_size
from hushgraph.study.split.terms import SplitTerms

MAX_GROUPS_BYTES = 2_000_000


class Groups(NamedTuple):
    """The groups' names, and for each position the number of its group. Both may be empty."""

    names: Sequence[str] = ()
    numbers: Sequence[int] = ()

    @classmethod
    def of(cls, grouping: Grouping) -> Groups:
        """The collector's own."""
        names = list(map(str, grouping.names))
        return cls(names, grouping.numbers.tolist() if names else [])

    @classmethod
    def decode(cls, content: bytes, terms: SplitTerms) -> Groups:
        """Check groups that anyone may have written."""
        with suppress(ValueError, TypeError, RecursionError):
            names, numbers = json.loads(content)
            if (
                isinstance(names, list)
                and all(isinstance(name, str) for name in names)
                and len(set(names)) == len(names) == terms.groups
                and len(numbers) == (terms.size if names else 0)
                and all(type(number) is int and 0 <= number < len(names) for number in numbers)
            ):
                return cls(names, list(numbers))
        raise InputError("The collector's groups don't put each person in one of the study's.")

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


def encode_reports(reports: Mapping[int, bytes]) -> bytes:
    """Each report after its position."""
    return b"".join(at.to_bytes(4, "little") + body for at, body in sorted(reports.items()))


def decode_reports(content: bytes, terms: SplitTerms) -> dict[int, bytes]:
    """A position that is repeated keeps one report."""
    step = 4 + report_size(terms)
    return {
        int.from_bytes(content[start : start + 4], "little"): content[start + 4 : start + step]
        for start in range(0, len(content), step)
    }
