"""`hushgraph evaluate study`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from hushgraph.cli.answers import GroupColumn, check_output
from hushgraph.cli.evaluate import (
    Clustering,
    MeanDegree,
    Seed,
    Size,
    graph_or_lookalike,
    print_rows,
)
from hushgraph.cli.graph_options import GraphInput, reads_graph
from hushgraph.cli.options import ProtectOption
from hushgraph.cli.output import JsonFlag
from hushgraph.cli.study import Statistic
from hushgraph.cli.tables import CsvFlag
from hushgraph.errors import InputError, check_whole


@reads_graph(optional=True)
def evaluate_study(
    source: GraphInput,
    size: Size = None,
    mean_degree: MeanDegree = 10,
    clustering: Clustering = 0.2,
    epsilon: Annotated[
        list[float] | None, typer.Option(help="Repeat for several.  [default: 1, 2, 4]")
    ] = None,
    statistic: Statistic = None,
    rounds: Annotated[
        int | None, typer.Option(help="By default the fewest, as with links.")
    ] = None,
    groups: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Each person's label and group. Without GRAPH it sets --size."
        ),
    ] = None,
    group_column: GroupColumn = None,
    max_contacts: Annotated[
        int | None,
        typer.Option(metavar="D", help="Rehearse with two helpers. Each person names up to D."),
    ] = None,
    protect: ProtectOption = "tie",
    absent: Annotated[float, typer.Option(help="The share of people who never answer.")] = 0.0,
    leave: Annotated[float, typer.Option(help="The share of the rest who miss round 2.")] = 0.0,
    one_sided: Annotated[float, typer.Option(help="The share of ties that one end omits.")] = 0.0,
    trials: Annotated[int, typer.Option(help="Studies for each ε.")] = 20,
    seed: Seed = 0,
    as_csv: CsvFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Rehearse a study, with people who never answer, leave or name one-sidedly."""
    import numpy as np

    from hushgraph.cli.study_result import shown_as
    from hushgraph.evaluation.lookalike import lookalike_with_communities
    from hushgraph.study.form import Form
    from hushgraph.study.operating import draw_up_terms
    from hushgraph.study.planning import Behaviour, rehearse
    from hushgraph.study.protocols import offered_rounds, study_name
    from hushgraph.study.split.keys import PrivateKey
    from hushgraph.study.split.pins import Pins
    from hushgraph.study.terms import encode_labels

    check_output(as_csv, as_json, None, overwrite=True)
    check_whole("--trials", trials, 1, 100_000)
    if protect == "person" and max_contacts is None:
        raise InputError("Only a study with helpers can protect a person. Give --max-contacts.")
    made_up = [str(PrivateKey(name).public) for name in (b"first", b"second")]
    pins = None if max_contacts is None else Pins.checked(made_up, max_contacts, protect)
    behaviour = Behaviour(absent, leave, one_sided)
    statistic = statistic or ("summary" if groups else "triangles")
    rounds = min(offered_rounds(study_name(statistic))) if rounds is None else rounds
    if leave and rounds == 1:
        raise InputError("Nobody can leave a study of one round. Give --rounds 2, or --absent.")
    assigned = source.read_groups(groups, group_column) if groups else {}
    if assigned and source.graph is None and size in (None, len(assigned)):
        graph, communities = lookalike_with_communities(
            len(assigned), mean_degree, clustering, seed=0
        )
        # Whole communities, of any size, fill each group in turn.
        order = np.argsort(
            np.random.default_rng(0).random(len(assigned))[communities], kind="stable"
        )
        assigned = dict(zip(map(str, order), sorted(assigned.values()), strict=True))
    elif assigned and size is None:
        graph = source.load_with_notes(assigned)[0]
    elif assigned:
        raise InputError(f"--groups lists {len(assigned):,} people. Leave out --size.")
    else:
        graph = graph_or_lookalike(source, size, mean_degree, clustering)
    roster = graph.roster
    grouping = Form.checked(roster, groups=assigned).grouping(roster)
    ties = roster.positions[graph.low], roster.positions[graph.high]
    rows: list[dict[str, Any]] = []
    for value in epsilon or (1, 2, 4):
        labels = encode_labels(roster.texts)
        terms = draw_up_terms(
            labels, value, statistic, rounds, groups=len(grouping.names), pins=pins
        )
        found = rehearse(terms, ties, grouping, behaviour, trials, seed)
        rows += [{"epsilon": value, **row, "figure": shown_as(row["figure"])} for row in found]
    print_rows(rows, {"epsilon": "g", "relative_rmse": ",.0%", "coverage": ".0%"}, as_csv, as_json)
