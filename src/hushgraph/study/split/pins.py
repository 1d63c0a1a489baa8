"""What a device knows of a study's helpers from somewhere other than the collector."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from hushgraph.errors import InputError
from hushgraph.privacy.units import check_protect
from hushgraph.study.split.keys import PublicKey
from hushgraph.study.split.terms import SplitTerms, checked_max_contacts
from hushgraph.study.terms import Terms


@dataclass(frozen=True)
class Pins:
    """Two helpers, the most contacts that anyone names, and the unit to protect."""

    helpers: tuple[str, ...]
    max_contacts: int
    protect: str = "tie"

    @classmethod
    def checked(
        cls, helpers: Iterable[str] | None, max_contacts: int | None, protect: str
    ) -> Pins | None:
        """Make them from what a caller gave. Without helpers there are none."""
        check_protect(protect)
        if helpers is None:
            if max_contacts is not None or protect != "tie":
                raise InputError(
                    "Only a study with helpers can bound the contacts or protect a person. Give "
                    "the two helpers' keys (--helper, twice)."
                )
            return None
        keys = [] if isinstance(helpers, str) else [str(PublicKey.parse(key)) for key in helpers]
        if len(keys) != 2 or keys[0] == keys[1]:
            raise InputError("Give the keys of two different helpers (--helper, twice).")
        if max_contacts is None:
            raise InputError(
                "With helpers, give the most people that one person may name (--max-contacts)."
            )
        return cls(tuple(keys), checked_max_contacts(max_contacts), protect)


def require_pinned(terms: Terms, pins: Pins | None) -> None:
    """Refuse a study that is not the kind that this device was set up for.

    Privacy
    -------
    The contacts have no part in this, so a refusal says nothing of them.
    """
    if not isinstance(terms, SplitTerms):
        if pins:
            raise InputError("This study has no helpers, so nothing was sent. Check the URL.")
    elif not pins:
        raise InputError(
            "This study has helpers, and this device knows none, so nothing was sent. Get their "
            "keys from them, never from the collector, and give --helper twice and --max-contacts "
            "(helpers= and max_contacts= in Python)."
        )
    elif set(terms.servers[1:]) != set(pins.helpers):
        raise InputError(
            "The study's helpers are not the two whose keys were given, so nothing was sent. Tell "
            "the helpers."
        )
    elif terms.max_contacts < pins.max_contacts:
        raise InputError(
            f"The study allows {terms.max_contacts:,} contacts, and this device is set to "
            f"{pins.max_contacts:,}, so nothing was sent. Tell the study's operator."
        )
    else:
        terms.require_unit(pins.protect)
