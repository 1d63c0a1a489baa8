"""The terms of a study with helpers."""

from __future__ import annotations

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from hushgraph.errors import InputError
from hushgraph.kernels.modular import MAX_TERMS
from hushgraph.mechanisms.summary.client import MAX_GROUPS
from hushgraph.privacy.units import Unit, check_protect
from hushgraph.study.split.figures import Figure, plan_figures
from hushgraph.study.split.keys import PublicKey
from hushgraph.study.terms import Terms

MAX_PEOPLE = MAX_TERMS
COLLECTOR, HELPERS = 0, (1, 2)
STATISTICS = ("triangles", "summary")


@dataclass(frozen=True, kw_only=True)
class SplitTerms(Terms):
    """The usual terms, and those that reports and servers are bound to besides."""

    max_contacts: int
    protect: str
    servers: tuple[str, ...]
    """The public keys of the collector and of the two helpers."""

    @classmethod
    def from_dict(cls, given: Any) -> SplitTerms:
        """Check terms that anyone may have written."""
        if not isinstance(given, dict) or "servers" not in given:
            raise InputError("The study has no helpers.")
        rest = dict(given)
        servers, protect = rest.pop("servers"), rest.pop("protect", None)
        max_contacts = checked_max_contacts(rest.pop("max_contacts", None))
        usual = Terms.from_dict(rest)
        if usual.statistic not in STATISTICS or usual.rounds != 1:
            raise InputError("A study with helpers collects triangles or a summary, in one round.")
        if usual.size > MAX_PEOPLE:
            raise InputError(
                f"A study with helpers has at most {MAX_PEOPLE:,} people, not {usual.size:,}. "
                "Study a part of the roster."
            )
        if usual.groups > (MAX_GROUPS if usual.statistic == "summary" else 0):
            raise InputError(
                f"With helpers, groups need a summary and number at most {MAX_GROUPS}."
            )
        check_protect(protect)
        if not isinstance(servers, list | tuple) or len(servers) != 3:
            raise InputError("A study with helpers needs exactly two of them.")
        keys = [PublicKey.parse(text) for text in servers]
        if len({half for key in keys for half in (key.sealing, key.signing)}) < 6:
            raise InputError("The collector and each helper must have keys of their own.")
        if (texts := tuple(map(str, keys))) != tuple(servers):
            raise InputError("A key in the study's terms has spaces around it.")
        terms = cls(**vars(usual), max_contacts=max_contacts, protect=protect, servers=texts)
        terms.figures  # noqa: B018  (it refuses noise that can't be drawn)
        return terms

    def __str__(self) -> str:
        groups = f" in {self.groups:,} groups" if self.groups else ""
        return (
            f"{self.statistic} at ε={float(self.epsilon):.15g} for {Unit(self.protect)}, among "
            f"{self.size:,} people{groups} who name up to {self.max_contacts:,} each"
        )

    def require_unit(self, protect: str) -> None:
        """Refuse terms that protect less than was asked for. A person covers each of their ties."""
        if protect == "person" != self.protect:
            raise InputError("The study protects only each tie, and not each person. Decline it.")

    @cached_property
    def figures(self) -> dict[str, Figure]:
        """What the study opens."""
        return plan_figures(
            self.statistic, self.epsilon, self.protect, self.max_contacts, self.groups
        )

    @cached_property
    def keys(self) -> list[PublicKey]:
        """Each server's key."""
        return [PublicKey.parse(text) for text in self.servers]

    @cached_property
    def digest(self) -> bytes:
        """What binds a report or a message to these terms."""
        text = json.dumps(self.to_dict(), sort_keys=True, separators=(",", ":"))
        return hashlib.sha256(text.encode()).digest()

    @property
    def row_length(self) -> int:
        """An entry for each person, and the slack."""
        return self.size + self.max_contacts


def read_terms(given: Any) -> Terms:
    """Check the terms of any study."""
    has_helpers = isinstance(given, dict) and "servers" in given
    return (SplitTerms if has_helpers else Terms).from_dict(given)


def checked_max_contacts(given: object) -> int:
    """With fewer than 2 contacts each there would be no triangle to count."""
    if type(given) is not int or not 2 <= given <= MAX_PEOPLE:
        raise InputError(
            f"With helpers, max_contacts must be a whole number from 2 to {MAX_PEOPLE:,}, not "
            f"{given!r:.50}. It is the most people that one person may name."
        )
    return given
