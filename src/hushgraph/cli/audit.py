"""`hushgraph audit`."""

import sys
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from hushgraph.cli.attack import Confidence, FreshSeed
from hushgraph.cli.output import JsonFlag, print_fields, print_json
from hushgraph.cli.tables import print_table
from hushgraph.errors import InputError

if TYPE_CHECKING:
    from hushgraph.auditing.cases import Case
    from hushgraph.auditing.neighbours import Pair


def audit(
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="MECHANISM",
            help="Ours, by a name or a part of one from --list (default: all). Or your function "
            "of a graph or your local protocol, as module:object.",
        ),
    ] = None,
    trials: Annotated[
        int | None,
        typer.Option(help="Runs on each graph.  [default: 20,000 if any is named, else 1,000]"),
    ] = None,
    epsilon: Annotated[float | None, typer.Option(help="The ε that your function claims.")] = None,
    delta: Annotated[float, typer.Option(help="The δ that your function claims.")] = 0.0,
    graph: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="A made-up graph for your function.  [default: search small graphs]",
        ),
    ] = None,
    tie: Annotated[
        tuple[str, str] | None,
        typer.Option(metavar="A B", help="The tie to take out and put in."),
    ] = None,
    protect: Annotated[
        Literal["tie", "person"] | None,
        typer.Option(help="The unit that your function claims, or of ours to audit."),
    ] = None,
    person: Annotated[
        str | None,
        typer.Option(metavar="A", help="With --graph: whose ties to take out and put in."),
    ] = None,
    sizes: Annotated[
        list[int] | None,
        typer.Option(
            "--size", help="Search graphs of this many nodes. Repeat it.  [default: 3 to 6, and 40]"
        ),
    ] = None,
    confidence: Confidence = 0.99,
    seed: FreshSeed = None,
    list_only: Annotated[bool, typer.Option("--list", help="Only list the claims.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Bound ε from below by experiment. Exits with 1 if a claim is refuted."""
    from hushgraph.auditing.cases import FULL_TRIALS, QUICK_TRIALS, audit_cases
    from hushgraph.auditing.registry import find_cases
    from hushgraph.privacy.guarantee import exact_epsilon

    own = [name for name in names or () if ":" in name]
    if not own and (epsilon is not None or delta or graph or tie or person or sizes):
        raise InputError(
            "--epsilon, --delta, --graph, --tie, --person and --size describe a function of your "
            "own. Name it as module:function, or leave them out to audit ours at their registered "
            "claims."
        )
    if sizes and (graph or tie or person):
        raise InputError("--size is for a search, and --graph and --tie name one pair. Give one.")
    claim = None if epsilon is None else float(exact_epsilon(epsilon))
    with redirect_stdout(sys.stderr):  # the function may print
        cases: list[Case] = find_cases([n for n in names if n not in own] if names else None)
        cases = [case for case in cases if protect in (None, case.protect)]
        for name in own:
            case = _own_case(name, _pair(graph, tie, person), claim, delta, sizes)
            cases.append(replace(case, protect=protect or "tie"))
        if not cases:
            raise InputError(f"None of those protects a {protect}. See `hushgraph audit --list`.")
        if list_only:
            rows = [case.claim() for case in cases]
        else:
            trials = (FULL_TRIALS if names else QUICK_TRIALS) if trials is None else trials
            rows = audit_cases(cases, trials, seed, confidence)
    refuted = [row["mechanism"] for row in rows if row.get("refuted")]
    if as_json:
        summary = {} if list_only else {"confidence": confidence, "refuted": refuted}
        print_json({**summary, "rows": rows})
    elif list_only:
        print_table(rows)
    else:
        shown = {"mechanism": "mechanism", "claimed_epsilon": "claimed ε", "delta": "δ"}
        shown |= {"epsilon_lower_bound": "found ε", "test": "best test"}
        print_table([{shown[key]: row[key] for key in shown} for row in rows], {"found ε": ".2f"})
        for row in rows:
            _print_search(row)
        verdict = f"REFUTED: {', '.join(refuted)}." if refuted else "No claim is refuted."
        print(
            f"\n{verdict} {trials:,} runs on each graph; {100 * confidence:g}% confidence in all."
        )
    if refuted:
        raise typer.Exit(1)


def _print_search(row: dict[str, Any]) -> None:
    from hushgraph.auditing.neighbours import in_words

    if not row["pair"]:
        return
    first, second = (
        ("without that tie", "with it")
        if "tie" in row["pair"]
        else ("on the first", "on the second")
    )
    fields = {
        "searched": f"{row['pairs_tried']:,} pairs of graphs, for {row['mechanism']}",
        "worst pair": in_words(row["pair"]),
        "test passed": f"in {row['hits_a']:,} of {row['held_out']:,} fresh runs {first}, "
        f"and {row['hits_b']:,} {second}",
    }
    if row["failed_sizes"]:
        sizes = ", ".join(map(str, row["failed_sizes"]))
        fields["left out"] = f"graphs of {sizes} nodes, on which the function always fails"
    if row["refuted"] and row["kind"] == "low bits":
        fields["hint"] = "The last digits leak, as those of float noise do. Add integer noise."
    print()
    print_fields(fields)


def _own_case(
    name: str, pair: "Pair | None", epsilon: float | None, delta: float, sizes: list[int] | None
) -> "Case":
    from hushgraph.auditing.auditor import observer
    from hushgraph.auditing.cases import Case
    from hushgraph.evaluation.own_protocols import load_object

    run = observer(load_object(name), epsilon, name)
    return Case(name, pair, lambda graph, _: run(graph), epsilon, delta, sizes or None)


def _pair(path: Path | None, tie: tuple[str, str] | None, person: str | None) -> "Pair | None":
    from hushgraph.auditing import person_pairs
    from hushgraph.auditing.neighbours import around, shared_neighbours
    from hushgraph.graph.reading import read_graph

    if person is not None:
        if tie or not path:
            raise InputError("--person needs --graph, and goes without --tie.")
        return person_pairs.around(read_graph(path, nodes="public"), person)
    if path and not tie:
        raise InputError(
            "--graph needs --tie A B, the two nodes whose tie is to be hidden, or --person A."
        )
    if not tie:
        return None
    graph = read_graph(path, nodes="public") if path else shared_neighbours()[0]
    return around(graph, *tie)
