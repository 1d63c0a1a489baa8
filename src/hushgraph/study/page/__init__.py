"""The page from which a person takes part: the files of this folder, joined, with a study pinned.

Privacy
-------
The page joins the one study whose terms are pinned in it, and `report.js` splits ε between a tie's
ends as the Python client does for that statistic. Its policy lets it run its own script alone, and
reach its collector alone.
"""

from __future__ import annotations

import base64
import hashlib
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files
from string import Template
from typing import Any

from hushgraph.errors import InputError
from hushgraph.roster import Roster
from hushgraph.study.form import MAX_TEXT_BYTES, Form, checked_address, origin_of
from hushgraph.study.protocols import wire_for
from hushgraph.study.split.terms import read_terms
from hushgraph.study.terms import Terms, encode_labels

SCRIPTS = (
    "noise.js",
    "report.js",
    "link.js",
    "sealing.js",
    "storage.js",
    "search.js",
    "screens.js",
)
_PINS = re.compile(r'<script type="application/json" id="pins">(.*?)</script>', re.DOTALL)


@dataclass(frozen=True)
class Page:
    """One study's page. Equal pins give equal bytes, so a host can check what it is handed."""

    pins: dict[str, Any]

    @classmethod
    def of(cls, terms: Terms, form: Form, collector_url: str) -> Page:
        """Pin a study. The collector's address is "./" on the page that it serves itself."""
        names = _digest(form.names) if form.names else None
        texts = {name: getattr(form, name) for name in MAX_TEXT_BYTES}
        pins = {"collector": collector_url, "terms": terms.to_dict(), "names_sha256": names}
        return cls(pins | texts)

    @classmethod
    def checked(cls, content: bytes) -> Page:
        """Read a page for hosting, and refuse it unless this version writes the very same bytes."""
        with suppress(ValueError, LookupError, TypeError, RecursionError):
            page = cls(json.loads(_PINS.findall(content.decode())[0]))
            wire_for(read_terms(page.pins["terms"]))
            checked_address(page.pins["collector"])
            has_texts = all(isinstance(page.pins[name], str) for name in MAX_TEXT_BYTES)
            is_whole = page.pins.keys() == {"collector", "terms", "names_sha256", *MAX_TEXT_BYTES}
            if has_texts and is_whole and page.html.encode() == content:
                return page
        raise InputError(
            "This is not a page as this version of hushgraph writes it, so don't host it. Ask for "
            "the file again, from the same version."
        )

    def require_people(self, roster: Roster, names: Sequence[str] | None) -> None:
        """Refuse a page whose roster or names are not the host's own.

        With a look-alike entry, a collector could have both ends of a tie report on it.
        """
        pinned = self.pins["terms"]["roster_sha256"], self.pins["names_sha256"]
        if pinned != (_digest(roster.texts), _digest(names) if names else None):
            raise InputError(
                "The page lists other people or other names than this roster, so don't host it. "
                "Check that --label-column and --name-column are those of the study."
            )

    @cached_property
    def policy(self) -> str:
        """The content security policy."""
        collector = self.pins["collector"]
        reachable = "'self'" if collector == "./" else origin_of(collector)
        return (
            f"default-src 'none'; script-src {_hash(_script())}; "
            f"style-src {_hash(_read('style.css'))}; img-src data:; "
            f"connect-src {reachable}; "
            "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
        )

    @cached_property
    def html(self) -> str:
        """The whole file."""
        # Without a "<", no text can end the element that holds it.
        pins = json.dumps(self.pins, ensure_ascii=False, indent=1).replace("<", "\\u003c")
        return Template(_read("page.html")).substitute(
            policy=self.policy, style=_read("style.css"), pins=pins, script=_script()
        )

    @property
    def sha256(self) -> str:
        """The file's digest, in hexadecimal."""
        return hashlib.sha256(self.html.encode()).hexdigest()


def _digest(labels: Sequence[str]) -> str:
    return hashlib.sha256(encode_labels(labels)).hexdigest()


def _read(name: str) -> str:
    return (files(__name__) / name).read_text(encoding="utf-8")


def _script() -> str:
    return "\n".join(['"use strict";', *map(_read, SCRIPTS)])


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
