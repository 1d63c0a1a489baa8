"""What the names of columns say."""

import re
from collections.abc import Sequence

from hushgraph.files.cells import words


def vocabulary(text: str) -> frozenset[str]:
    """The words of a text, and their plurals."""
    return frozenset(word + ending for word in text.split() for ending in ("", "s"))


NOMINEE = vocabulary(
    "friend alter contact neighbor neighbour nominee nomination nom choice colleague"
)
PERSON = NOMINEE - {"choice", "choices"} | vocabulary(
    "id uid userid nodeid identifier node vertex vertices label name fullname username person "
    "people user member employee staff participant student pupil patient customer client account "
    "actor author agent character email mail address addresses login handle roster individual "
    "respondent worker player entity device phone nom nombre nome naam navn namn mitarbeiter"
)
GROUP = vocabulary(
    "group department dept team class community division unit office site category cluster role "
    "faction club party region school grade abteilung gruppe groupe grupo"
)
QUALIFIER = vocabulary(
    "full first last display screen work number no nr num code key list of emp e"
)
FACT = vocabulary(
    "time timestamp date datetime day year month t ts when sent received weight amount count value "
    "duration subject body type kind index row unnamed edge message transaction rating score"
)

_ROLES = [
    (vocabulary(first), vocabulary(second))
    for first, second in [
        ("source src sourceid quelle", "target dst dest destination tgt trg targetid sink ziel"),
        ("from sender fromid von origin", "to recipient receiver toid nach an destination"),
        ("caller payer follower ego mentor", "callee called payee followee followed alter mentee"),
        ("buyer lender parent citing tail", "seller borrower child cited head"),
    ]
]
SENDER = vocabulary("author originator nominator respondent").union(*(x for x, _ in _ROLES))
RECIPIENT = vocabulary("cc bcc beneficiary nominee").union(*(x for _, x in _ROLES))
_STEMS = PERSON | QUALIFIER | vocabulary("v var x col column")
_SIDES = vocabulary("1/2 0/1 a/b i/j u/v x/y one/two first/second left/right start/end")
_EGO = PERSON | {"ego", "pid"}
_ORDINALS = {*"abcd", "st", "nd", "rd", "th", "first", "second", "third", "fourth", "fifth"}
_COPIES = [vocabulary("cc copy kopie"), vocabulary("bcc cci")]


def names_one_of(cell: str, kind: frozenset[str]) -> bool:
    """Is this a column's name, such as "Employee ID", made of words of this kind?"""
    found = set(words(cell))
    return bool(found & kind) and found <= kind | PERSON | QUALIFIER and "@" not in cell


def stem(name: str) -> str:
    """A name without its numbering, which "alter1", "alter_b" and "Third alter" share."""
    return " ".join(word for word in words(name) if not (word.isdecimal() or word in _ORDINALS))


def names_weight(name: str) -> bool:
    return re.fullmatch(r"(?i)[#%]?((edge|tie)[ _.-]?)?weights?", name) is not None


def are_sides(one: str = "", other: str = "") -> bool:
    """Do these name the two sides of a tie, as person_a and person_b do?"""
    shared = set(words(one)) & set(words(other))
    sides = "/".join(" ".join(w for w in words(name) if w not in shared) for name in (one, other))
    return bool(shared) and sides in _SIDES and shared <= _STEMS and "@" not in one


def named_ends(names: Sequence[str], by_address: bool = False) -> list[int]:
    """The sender's column and then the recipients', if their names say so, as From, To and Cc."""
    names = [name if "@" not in name else "" for name in names[:1000]]
    stems = list(map(stem, names))
    for senders, recipients in _ROLES:
        # Of source_id, source_name and source_team, the first names a person best.
        first = [i for i, name in enumerate(names) if names_one_of(name, senders)]
        second = [i for i, name in enumerate(stems) if names_one_of(name, recipients)]
        for found in (first, second) if by_address else ():
            found.sort(key=lambda i: not {"email", "address"} & {*stems[i].split()})
        if first and second and first[0] != second[0]:
            chosen = [stems[second[0]]]
            qualifiers = set(chosen[0].split()) - recipients
            for copy in _COPIES:
                copies = [
                    x for x in stems if copy & {*x.split()} and names_one_of(x, copy | recipients)
                ]
                chosen += sorted(copies, key=lambda name: not qualifiers <= {*name.split()})[:1]
            return [first[0], *(i for name in chosen for i, x in enumerate(stems) if x == name)]
    nominees = [i for i, name in enumerate(stems) if name in NOMINEE]
    people = [i for i in range(min(nominees, default=0)) if _EGO & {*stems[i].split()}]
    # A bare id beside a name is the number of the response.
    people.sort(key=lambda i: stems[i] == "id")
    return [people[0], *nominees] if people and nominees[1:] else []
