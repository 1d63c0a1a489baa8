"""What a study asks of its participants, and how that and the roster travel."""

from __future__ import annotations

import hashlib
import json
import re
import secrets
from collections.abc import Iterable
from dataclasses import asdict, dataclass, fields, replace
from fractions import Fraction
from typing import Any

from hushgraph.errors import InputError
from hushgraph.privacy.guarantee import Cost, exact_epsilon
from hushgraph.roster import Roster

WIRE_VERSION = 1
MAX_NODES = 200_000
MAX_LABEL_BYTES = 1000
INVITATION = re.compile(r"hg[0-9a-f]{40}")

_TEXTS = {
    "id": r"[0-9a-f]{32}",
    "statistic": r"[a-z_]{1,40}",
    "epsilon": r"[1-9][0-9]{0,39}(/[1-9][0-9]{0,39})?",
    "roster_sha256": r"[0-9a-f]{64}",
}


@dataclass(frozen=True)
class Terms:
    """All that is public about a study. Both sides derive every parameter from it."""

    id: str
    statistic: str
    rounds: int
    epsilon: Fraction
    size: int
    max_download: int
    """The most bytes that a participant downloads: the roster and its broadcasts together."""
    roster_bytes: int
    roster_sha256: str
    groups: int = 0
    """How many groups the nominations are counted in. Without any, the field does not travel."""

    @classmethod
    def from_dict(cls, given: Any) -> Terms:
        """Check terms that anyone may have written."""
        names = [field.name for field in fields(cls) if field.name != "groups"]
        if not isinstance(given, dict) or given.keys() - {"groups"} != set(names):
            raise InputError(
                f"The study's terms must have exactly the fields {', '.join(names)}, and may have "
                "groups."
            )
        for name, value in given.items():
            if name in _TEXTS:
                valid = isinstance(value, str) and bool(re.fullmatch(_TEXTS[name], value))
            else:
                valid = type(value) is int and 0 < value < 2**53
            if not valid:
                raise InputError(f"The study's {name} can't be {value!r:.50}.")
        if given["size"] > MAX_NODES:
            raise InputError(
                f"A study has at most {MAX_NODES:,} nodes, not {given['size']:,}. "
                "Study a part of the roster."
            )
        return replace(cls(**given), epsilon=exact_epsilon(Fraction(given["epsilon"])))

    @property
    def cost(self) -> Cost:
        """What taking part costs."""
        return Cost(self.epsilon)

    def to_dict(self) -> dict[str, Any]:
        """The fields, for JSON, with ε as an exact fraction."""
        given = {name: value for name, value in asdict(self).items() if value or name != "groups"}
        return given | {"epsilon": str(self.epsilon)}

    def to_json(self) -> str:
        """The terms as text, which is the same for equal terms."""
        return json.dumps(self.to_dict())

    def read_roster(self, content: bytes) -> Roster:
        """Check and decode the roster that these terms name. Its order is of no account."""
        if hashlib.sha256(content).hexdigest() != self.roster_sha256:
            raise InputError("The roster is not the one that the study's terms name.")
        if content.count(0) != self.size or content[-1]:
            raise InputError(f"The roster does not hold {self.size:,} labels.")
        if max(map(len, content.split(b"\0"))) > MAX_LABEL_BYTES:
            raise InputError(f"A label of the roster has more than {MAX_LABEL_BYTES:,} bytes.")
        try:
            labels = content[:-1].decode().split("\0")
        except UnicodeDecodeError:
            raise InputError("The roster is not UTF-8 text.") from None
        if len(set(labels)) < len(labels):
            raise InputError("The roster lists someone twice, who would be reported on twice.")
        return Roster(labels)


def encode_labels(texts: Iterable[str]) -> bytes:
    """Each label or name in UTF-8, with a zero byte after it."""
    labels = [text.encode() for text in texts]
    for label in labels:
        if b"\0" in label or len(label) > MAX_LABEL_BYTES:
            raise InputError(
                f"A label has at most {MAX_LABEL_BYTES:,} bytes and no zero byte, unlike "
                f"{label.decode()!r:.50}. Change it."
            )
    return b"\0".join([*labels, b""])


def new_invitation() -> str:
    """A secret that lets one node report."""
    return "hg" + secrets.token_hex(20)


def hash_invitation(invitation: str) -> bytes:
    """What is stored in an invitation's place. Its 160 random bits need no slow hash."""
    return hashlib.sha256(invitation.encode()).digest()
