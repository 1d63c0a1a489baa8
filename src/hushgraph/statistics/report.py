"""`report`."""

from __future__ import annotations

from fractions import Fraction

import numpy as np

from hushgraph.cuts.known import group_table, table_bytes
from hushgraph.cuts.releases.sets import Groups, partition
from hushgraph.errors import InputError
from hushgraph.graph.model import Graph, check_graph
from hushgraph.graph.stand_in import stand_in
from hushgraph.privacy.guarantee import Amount, exact_epsilon
from hushgraph.privacy.randomness import InsecureSeed
from hushgraph.privacy.spending import Budget, Needs, Prepaid, spend
from hushgraph.results.report import Report
from hushgraph.statistics.publishing import working_bytes
from hushgraph.statistics.summary import summary

_TABLE_SHARE = Fraction(3, 10)


def report(
    graph: Graph,
    groups: Groups,
    *,
    epsilon: Amount,
    title: str = "Network report",
    ledger: Budget | None = None,
    insecure_seed: InsecureSeed | None = None,
) -> Report:
    """Release a summary and a group table for one ε, as a page that is safe to publish.

    ``groups`` maps every node to its group, and must be public.

    Privacy
    -------
    Pure ``epsilon``. The summary and the table have independent noise, at two parts of ε that add
    up to it. All else on the page follows from those two, the roster and the groups.
    """
    check_graph(graph)
    exact = exact_epsilon(epsilon)
    table_epsilon = exact_epsilon(exact * _TABLE_SHARE, "The table's share of epsilon")
    if any("\ud800" <= letter <= "\udfff" for letter in str(title)):
        raise InputError(f"The title {title!a} has bytes that are not UTF-8. Type it again.")
    names, group_of = partition(graph.roster, groups)
    sizes = np.bincount(group_of, minlength=len(names) + 1)
    if sizes[-1]:
        missing = graph.nodes[int(np.argmax(group_of == len(names)))]
        raise InputError(f"{missing!r} is in no group. Give everyone one, such as 'Other'.")
    paid = Prepaid()
    privacy, _ = spend(
        "report",
        epsilon=exact,
        model="central",
        nodes=graph.node_source,
        ledger=ledger,
        insecure_seed=insecure_seed,
        needs=Needs(
            max(working_bytes("summary", graph, "central"), table_bytes(graph, len(names))),
            trial=lambda *_: summary(stand_in(graph), epsilon=exact - table_epsilon, ledger=paid),
        ),
    )
    figures = summary(
        graph, epsilon=exact - table_epsilon, ledger=paid, insecure_seed=insecure_seed
    )
    # ``groups`` may be an iterator, and is then used up.
    checked = zip(graph.nodes, (names[group] for group in group_of), strict=True)
    table = group_table(
        graph, checked, epsilon=table_epsilon, ledger=paid, insecure_seed=insecure_seed
    )
    split = {"summary": figures.privacy.epsilon, "table": table.privacy.epsilon}
    return Report(title, graph.size, tuple(sizes[:-1].tolist()), figures, table, privacy, split)
