"""The errors that a user can cause, and so can fix."""

import re
from numbers import Integral, Real

STEERING = re.compile(r"[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]")
"""The characters that command a terminal, break a line, or turn the direction of text."""


def printable(text: str) -> str:
    """Spell out the steering characters, so that a label can't rewrite what is shown around it."""
    return STEERING.sub(lambda match: repr(match[0])[1:-1], text)


class InputError(ValueError):
    """Bad input. The message names the cause and the fix; the command line exits with 2."""

    def __str__(self) -> str:
        return printable(super().__str__())


def check_whole(name: str, value: object, least: int, most: int) -> None:
    """Refuse anything but a whole number in a range."""
    if not isinstance(value, Integral) or not least <= int(value) <= most:
        raise InputError(
            f"{name} must be a whole number from {least:,} to {most:,}, not {value!r}."
        )


def check_confidence(confidence: object) -> None:
    """Refuse a confidence that is no probability, or that says nothing."""
    if not isinstance(confidence, Real) or not 0.5 <= float(confidence) < 1:
        raise InputError(
            f"confidence must be at least 0.5 and below 1, not {confidence!r}. Try 0.99."
        )
