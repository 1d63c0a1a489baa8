"""`report`."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from datetime import date
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from hushgraph.errors import InputError
from hushgraph.graph.model import Graph
from hushgraph.mechanisms.cuts.request import checked_max_weight
from hushgraph.mechanisms.cuts.tables import cell_error, cells_share, plan_capped_table, plan_table
from hushgraph.mechanisms.degrees.statistics import DEGREE_DISTRIBUTION, EDGES, STARS
from hushgraph.mechanisms.person import plans as for_people
from hushgraph.mechanisms.person.tables import least_group_size, require_enough_people
from hushgraph.mechanisms.plans import Plan, Request, compose
from hushgraph.mechanisms.releasing import Budget, Planners, release
from hushgraph.mechanisms.report.merging import merge, too_small
from hushgraph.mechanisms.statistic import with_shared_help
from hushgraph.mechanisms.triangles.statistics import TRIANGLES
from hushgraph.privacy.guarantee import Amount, Model
from hushgraph.privacy.jobs import Job
from hushgraph.privacy.randomness import InsecureSeed
from hushgraph.privacy.units import PERSON, TIE, Protect, Unit
from hushgraph.results.changes import Earlier, Previous, check_text
from hushgraph.results.releases.sets import Groups, Partition, partition
from hushgraph.results.report import About, Report
from hushgraph.results.table import GroupTable

DEFAULT_TITLE = "Network report"
_PARTS = {
    "edges": (EDGES, 2),
    "degree_distribution": (DEGREE_DISTRIBUTION, 7),
    "stars": (STARS, 6),
    "triangles": (TRIANGLES, 10),
}
"""Each figure beside the table, with its share of ε in hundredths."""
_TABLE_WEIGHT = 75
_SECTIONS = {"network": ("edges", "stars", "triangles"), "degrees": ("degree_distribution",)}


@with_shared_help
def report(
    graph: Graph,
    groups: Groups,
    *,
    epsilon: Amount,
    protect: Protect = "tie",
    max_degree: int | None = None,
    max_weight: float | None = None,
    without: str | Iterable[str] = (),
    previous: Previous | None = None,
    title: str = DEFAULT_TITLE,
    period: str | None = None,
    tie_means: str | None = None,
    ledger: Budget | None = None,
    insecure_seed: InsecureSeed | None = None,
) -> Report:
    """Release a page on the groups of a network, and on the whole of it, that is safe to publish.

    Groups that are too small for this ε are merged, by their public sizes. A graph that was read
    with ``directed=True`` keeps its direction.

    Parameters
    ----------
    $graph
    groups
        Maps every node to its group. It must be public.
    $epsilon $protect $max_degree $max_weight
    without
        Sections to leave out: "network", "degrees" or both. Their share of ε goes to the rest.
    previous
        An earlier report with the same settings, to compare with at no further cost: a `Report`,
        its ``to_dict()``, or the path of its JSON.
    title
        The page's heading.
    period
        The time that the ties cover, in your words. By default, from ``since`` and ``until``.
    tie_means
        What a tie is, in your words, such as "an e-mail between two members of staff".
    $ledger $insecure_seed

    Returns
    -------
    A `Report`. ``save(path)`` writes the page, and ``table`` and ``summary`` hold its figures.

    Privacy
    -------
    Pure ``epsilon``, for any one tie, one pair's weight or one person. The table takes three
    quarters and the other sections the rest, with independent noise. All else on the page follows
    from those, from what is public, and from the earlier report.

    References
    ----------
    Karwa, Raskhodnikova, Smith and Yaroslavtsev, "Private Analysis of Graph Structure" (2011).
    Hay, Li, Miklau and Jensen, "Accurate Estimation of the Degree Distribution of Private Networks"
        (2009).
    Kasiviswanathan, Nissim, Raskhodnikova and Smith, "Analyzing Graphs with Node Differential
        Privacy" (2013).

    Examples
    --------
    >>> import hushgraph as hg
    >>> graph = hg.as_graph([(1, 2), (2, 3), (3, 1), (3, 4)], nodes=[1, 2, 3, 4])
    >>> made = hg.report(graph, {1: "a", 2: "a", 3: "b", 4: "b"}, epsilon=1000, title="Spring")
    >>> made.table["a", "b"].value, "Spring" in made.html()
    (2.0, True)
    """
    max_weight = checked_max_weight(graph, max_weight)
    selection = graph.selection
    settings = {
        "protect": protect,
        "directed": graph.directed,
        "max_weight": max_weight,
        "weight": selection.weight,
        "min_weight": selection.min_weight,
        "max_recipients": selection.max_recipients,
        "secure": insecure_seed is None,
    }
    about = About(
        check_text("title", title),
        check_text("period", period or selection.period or ""),
        check_text("meaning of a tie", tie_means or ""),
        date.today().isoformat(),
        settings,
    )
    earlier = None if previous is None else Earlier.of(previous)
    return release(
        "report" if about.title == DEFAULT_TITLE else f"report “{about.title}”",
        _PLANS,
        graph,
        epsilon=epsilon,
        max_weight=max_weight,
        protect=protect,
        ledger=ledger,
        insecure_seed=insecure_seed,
        max_degree=max_degree,
        order=_Order(groups, about, _weights(without), earlier),
    )


class _Order(NamedTuple):
    """What the caller asks for, whatever the unit."""

    groups: Groups
    about: About
    weights: Mapping[str, int]
    earlier: Earlier | None

    @property
    def directed(self) -> bool:
        return bool(self.about.settings["directed"])

    @property
    def table_share(self) -> Fraction:
        return Fraction(_TABLE_WEIGHT, _TABLE_WEIGHT + sum(self.weights.values()))


def _weights(without: str | Iterable[str]) -> dict[str, int]:
    """The parts that are left beside the table, and their weights in the split of ε."""
    given = without.split(",") if isinstance(without, str) else without
    weights = {name: weight for name, (_, weight) in _PARTS.items()}
    for section in given:
        if (parts := _SECTIONS.get(str(section).strip().lower())) is None:
            raise InputError(f"A report can be without 'network' or 'degrees', not {section!r}.")
        weights = {name: weight for name, weight in weights.items() if name not in parts}
    return weights


def _plan_for_ties(request: Request, order: _Order) -> Plan[Report]:
    for_table = request.share(order.table_share)
    # One tie for each member should stand three standard errors clear of the noise.
    least = max(2, math.ceil(3 * cell_error(for_table.epsilon, order.directed)))
    table = partial(plan_table, for_table, directed=order.directed)
    return _plan(request, order, lambda _: least, table, _each_alone(request, order, TIE))


def _plan_for_people(
    request: Request, order: _Order, max_degree: int | None = None
) -> Plan[Report]:
    share, caps = order.table_share, order.earlier.caps if order.earlier else None
    if len(order.weights) == len(_PARTS):
        summary = for_people.plan_summary(request.share(1 - share), max_degree)
        rest: Plan[Any] | None = compose(vars, summary)  # these share one choice of a cap
    else:
        rest = _each_alone(request, order, PERSON, max_degree=max_degree)
    settings = {**order.about.settings, "max_degree": max_degree and int(max_degree)}
    order = order._replace(about=order.about._replace(settings=settings))
    for_cells = share * cells_share(order.directed) / (1 + order.directed)
    require_enough_people(request.size, 2, request.epsilon, for_cells)

    def table(parts: Partition) -> Plan[GroupTable]:
        return plan_capped_table(request, parts, order.directed, max_degree, share, caps)

    least = partial(least_group_size, request.epsilon * for_cells)
    return _plan(request, order, least, table, rest)


def _each_alone(request: Request, order: _Order, unit: Unit, **options: Any) -> Plan[Any] | None:
    """Plan the parts beside the table, if there are any, as a mapping from their names."""
    each = order.table_share / _TABLE_WEIGHT
    plans = [
        _PARTS[name][0].plans[unit, Model.CENTRAL](request.share(each * weight), **options)
        for name, weight in order.weights.items()
    ]
    if not plans:
        return None
    return compose(lambda *results: dict(zip(order.weights, results, strict=True)), *plans)


def _plan(
    request: Request,
    order: _Order,
    least_size: Callable[[int], float],
    table_of: Callable[[Partition], Plan[GroupTable]],
    rest: Plan[Any] | None,
) -> Plan[Report]:
    parts, earlier = partition(request.roster, order.groups), order.earlier
    for node in np.flatnonzero(parts.group_of == len(parts.names))[:1]:
        missing = request.roster.labels[node]
        raise InputError(f"{missing!r} is in no group. Give everyone one, such as 'Other'.")
    sizes = dict(zip(parts.names, parts.sizes.tolist(), strict=True))
    if earlier is None:
        merged = too_small(parts, least_size)
        rows = merge(parts, set(merged))
    else:
        earlier.require_same(order.about.settings, parts.names)
        merged = [name for name in parts.names if str(name) in earlier.merged]
        rows = earlier.same_rows(merge(parts, set(merged)))
    plans = {"table": table_of(rows), **({"summary": rest} if rest else {})}
    split = {name: float(plan.cost.epsilon) for name, plan in plans.items()}

    def join(table: GroupTable, others: Mapping[str, Any] | None = None) -> Report:
        privacy = replace(table.privacy, epsilon=float(request.epsilon))
        merged_sizes = {name: sizes[name] for name in merged}
        return Report(order.about, table, merged_sizes, others or {}, privacy, split, earlier)

    whole = compose(join, *map(_with_own_guarantee, plans.values()))
    return replace(whole, period=order.about.period)


def _with_own_guarantee(part: Plan[Any]) -> Plan[Any]:
    """Have a part name its own ε, since it can be published without the rest."""

    def run(graph: Graph, job: Job) -> Any:
        privacy = replace(job.privacy, epsilon=float(part.cost.epsilon))
        return part.run(graph, replace(job, privacy=privacy))

    return replace(part, run=run)


_PLANS: Planners = {(TIE, Model.CENTRAL): _plan_for_ties, (PERSON, Model.CENTRAL): _plan_for_people}
