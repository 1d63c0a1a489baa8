"""The user's own code, named on the command line as module:object."""

import pkgutil
import sys
from typing import Any

from hushgraph.errors import InputError


def load_object(name: str) -> Any:
    """Import an object from an installed module, or from one in the current folder."""
    # Last, so that a file here can't stand in for a library that is loaded later.
    sys.path.append("")
    try:
        return pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError, SyntaxError) as error:
        raise InputError(
            f"Can't load {name}: {error}. For the object mine in ./idea.py, write idea:mine."
        ) from None
