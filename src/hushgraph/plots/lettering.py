"""Draw names in any script: with a font that has their letters, and never as boxes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

from hushgraph.errors import STEERING

if TYPE_CHECKING:
    from matplotlib.font_manager import FontProperties

ADVICE = "No installed font has the letters of some names. Install one, such as Noto Sans CJK."


class Lettering(NamedTuple):
    """Names as they can be drawn, and the properties of text that draw them."""

    names: list[str]
    style: dict[str, Any]
    is_complete: bool
    """False if some name had to give way to its stand-in."""


def letter(names: Sequence[str], stand_ins: Sequence[str] = ()) -> Lettering:
    """Find fonts for the names. One that no font can draw is replaced by its stand-in.

    By default that is the name itself, spelled out in ASCII.
    """
    from matplotlib.font_manager import FontProperties

    stand_ins = stand_ins or [ascii(name)[1:-1] for name in names]
    names = [STEERING.sub(" ", name) for name in names]
    families = list(FontProperties().get_family())
    missing = _lacking(FontProperties(), set("".join(names)))
    for font in _installed_fonts() if missing else ():
        if (left := _lacking(font, missing)) != missing:
            families += font.get_family()
        if not (missing := left):
            break
    shown = [other if missing & set(n) else n for n, other in zip(names, stand_ins, strict=True)]
    return Lettering(shown, {"family": families, "parse_math": False, "usetex": False}, not missing)


def _lacking(font: FontProperties, letters: set[str]) -> set[str]:
    from matplotlib.font_manager import findfont, get_font

    with suppress(OSError, RuntimeError):  # a damaged font draws nothing
        has = get_font(findfont(font)).get_charmap()
        return {letter for letter in letters if ord(letter) not in has}
    return letters


def _installed_fonts() -> Iterator[FontProperties]:
    """The upright fonts, those of a regular weight and without serifs first."""
    from matplotlib.font_manager import FontProperties, findSystemFonts, fontManager

    # matplotlib lists the fonts only once, so it would miss one installed on our advice.
    for path in sorted(set(findSystemFonts()) - {font.fname for font in fontManager.ttflist}):
        with suppress(OSError, RuntimeError):
            fontManager.addfont(path)
    upright = {(font.name, font.weight) for font in fontManager.ttflist if font.style == "normal"}
    for name, weight in sorted(upright, key=lambda f: (f[1] != 400, "Sans" not in f[0], str(f))):
        # A Last Resort font has a box for every letter.
        if "lastresort" not in name.lower().replace(" ", ""):
            yield FontProperties(family=[name], weight=weight)
