"""Let a result draw itself in a notebook."""

from typing import ClassVar


class Displayed:
    """A result that the macro named by ``display_as`` draws."""

    display_as: ClassVar[str]

    def _repr_html_(self) -> str:
        from hushgraph.display.pages import fragment

        return fragment(self.display_as, self)
