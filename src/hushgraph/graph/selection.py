"""Which rows of an input counted as ties. It follows from options alone, so it is public."""

from __future__ import annotations

from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from hushgraph.graph.options import Options

_YEAR_1973, _YEAR_9999 = 1e8, 2.5e11


class Selection(NamedTuple):
    """The options that a reader of a result must know."""

    period: str | None = None
    """The window of time, in words."""
    max_recipients: int | None = None
    min_weight: float | None = None
    weight: str | None = None
    """The column of weights, if the caller named one."""

    def narrowed(self, options: Options) -> Selection:
        """This selection, after a further reading with those options."""
        period = _period(*options.window) if options.window else None
        length = None if options.max_recipients is None else int(options.max_recipients)
        least = None if options.min_weight is None else float(options.min_weight)
        if least is not None and self.min_weight is not None:
            least = max(least, self.min_weight)
        weight = None if options.weight is None else str(options.weight)
        given = Selection(period, length, least, weight)._asdict()
        return self._replace(**{name: x for name, x in given.items() if x is not None})


def _period(since: float, until: float) -> str:
    start, end = _moment(since), _moment(until)
    if _YEAR_1973 <= until < _YEAR_9999 and until % 86_400 == 0:
        end = str((datetime.fromtimestamp(until, UTC) - timedelta(days=1)).date())
    if since == -float("inf"):
        return f"up to {end}"
    return f"from {start}" if until == float("inf") else f"{start} to {end}"


def _moment(seconds: float) -> str:
    if not _YEAR_1973 <= seconds < _YEAR_9999:
        return f"time {seconds:.15g}"  # a log's own clock
    moment = datetime.fromtimestamp(seconds, UTC)
    return str(moment.date()) if seconds % 86_400 == 0 else f"{moment:%Y-%m-%d %H:%M:%S} UTC"
