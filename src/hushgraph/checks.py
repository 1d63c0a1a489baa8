"""Checks of arguments that several parts of the package share."""

from __future__ import annotations

from numbers import Integral

from hushgraph.errors import InputError


def check_whole(name: str, value: object, least: int, most: int) -> None:
    """Refuse anything but a whole number in a range."""
    if not isinstance(value, Integral) or not least <= int(value) <= most:
        raise InputError(
            f"{name} must be a whole number from {least:,} to {most:,}, not {value!r}."
        )
