"""What a study tells people beyond its terms: its words, its address, and names and groups."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field

import httpx
import numpy as np

from hushgraph.errors import InputError
from hushgraph.mechanisms.summary.one_round import Grouping
from hushgraph.roster import Roster
from hushgraph.study.link import checked_url
from hushgraph.study.terms import encode_labels

MAX_TEXT_BYTES = {"title": 300, "question": 2000, "consent": 20_000}


@dataclass(frozen=True)
class Form:
    """Every participant can read all of it. The lists are empty, or in the roster's order."""

    title: str = ""
    question: str = ""
    consent: str = ""
    url: str = ""
    """The collector's public address, ending in a slash."""
    names: list[str] = field(default_factory=list)
    """What the page shows for each label. An empty name stands for the label itself."""
    groups: list[str] = field(default_factory=list)

    @classmethod
    def checked(
        cls,
        roster: Roster,
        *,
        url: str | None = None,
        names: Mapping[str, str] | None = None,
        groups: Mapping[str, str] | None = None,
        **texts: str,
    ) -> Form:
        """Make one from what an operator gave."""
        for name, text in texts.items():
            if re.search("[\ud800-\udfff]", text):
                raise InputError(f"The {name} has bytes that are not UTF-8. Type it again.")
            if len(text.encode()) > MAX_TEXT_BYTES[name]:
                raise InputError(
                    f"The {name} has {len(text.encode()):,} bytes, and may have "
                    f"{MAX_TEXT_BYTES[name]:,}. Shorten it."
                )
        if groups and (ungrouped := [label for label in roster.texts if label not in groups]):
            raise InputError(
                f"{ungrouped[0]!r} is in no group. Give everyone one, such as 'Other'."
            )
        shown = [names.get(label, "") for label in roster.texts] if names else []
        encode_labels(shown)
        return cls(
            **texts,
            url="" if url is None else checked_address(url).rstrip("/") + "/",
            names=shown,
            groups=[groups[label] for label in roster.texts] if groups else [],
        )

    def grouping(self, roster: Roster) -> Grouping:
        """The groups in alphabetical order, and each position's."""
        if not self.groups:
            return Grouping.unknown(len(roster), 0)
        names = Roster.of(self.groups)
        return Grouping(names.labels, names.indices(self.groups)[np.argsort(roster.positions)])

    def to_json(self) -> str:
        """The fields, as text."""
        return json.dumps(asdict(self))


def checked_address(url: str) -> str:
    """An address that is safe to put in a link, a CSV cell and a content security policy."""
    parsed = checked_url(url)
    address = origin_of(url) + parsed.raw_path.decode()
    if parsed.userinfo or "#" in url or not re.fullmatch(r"https?://[\w.:/~%@+-]+", address):
        raise InputError(
            f"The address must be a host and a plain path, such as https://example.org/spring, "
            f"not {url!r}."
        )
    return address


def origin_of(url: str) -> str:
    """The scheme, host and port, as a browser writes them."""
    parsed = httpx.URL(url)
    return f"{parsed.scheme}://{parsed.netloc.decode()}"
