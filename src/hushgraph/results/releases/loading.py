"""`load_release`."""

from __future__ import annotations

import os

from hushgraph.privacy.guarantee import Guarantee
from hushgraph.results.releases import archive
from hushgraph.results.releases.base import Release
from hushgraph.results.releases.hashed import HashedRelease
from hushgraph.results.releases.pairs import PairRelease
from hushgraph.results.releases.projection import ProjectionRelease
from hushgraph.results.releases.synthetic import FittedRelease, GraphRelease
from hushgraph.roster import Roster

_KINDS: dict[str, type[Release]] = {
    kind.kind: kind
    for kind in (PairRelease, HashedRelease, ProjectionRelease, FittedRelease, GraphRelease)
}


def load_release(path: str | os.PathLike[str]) -> Release:
    """Read a file that `Release.save` or `hushgraph release` wrote. No graph is needed.

    Parameters
    ----------
    path
        The file. One that is damaged, or from a newer version, is refused.

    Returns
    -------
    A `Release`. Ask it with ``cut``, ``cuts``, ``inside`` or ``table``.

    Privacy
    -------
    It reads only what has been published, and so spends nothing.

    References
    ----------
    docs/release-format.md defines the file.

    Examples
    --------
    >>> import tempfile
    >>> import hushgraph as hg
    >>> graph = hg.as_graph([(1, 2), (2, 3), (3, 1), (3, 4)], nodes=[1, 2, 3, 4])
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     hg.release_cuts(graph, epsilon=1).save(f"{folder}/ties.cuts")
    ...     hg.load_release(f"{folder}/ties.cuts").nodes
    (1, 2, 3, 4)
    """
    manifest, labels, arrays = archive.read(path)
    try:
        roster = Roster(labels)
        if not isinstance(labels, list) or not 2 <= len(labels) == len(set(roster.texts)):
            raise ValueError("its labels are not a list of distinct nodes")
        lengths = "public_list_lengths" in manifest
        privacy = Guarantee(**manifest["privacy"], protect="tie", public_list_lengths=lengths)
        str(privacy)  # fails unless its amounts are numbers
        kind = _KINDS[manifest["kind"]]
        release = kind(roster, privacy, str(manifest["method"]), manifest["parameters"], arrays)
        release.check()
    except (KeyError, TypeError, ValueError) as error:
        raise archive.damaged(path, error) from None
    return release
