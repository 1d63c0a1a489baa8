"""`hushgraph attack`, and the commands of `evaluate` that measure the lower bounds."""

import sys
from contextlib import redirect_stdout
from typing import Annotated, Any, Literal

import typer

from hushgraph.cli.answers import check_output
from hushgraph.cli.evaluate import PlotFile, Seed, Trials
from hushgraph.cli.output import JsonFlag, print_fields, print_json
from hushgraph.cli.tables import Rows, print_table
from hushgraph.errors import InputError

ClaimedDelta = Annotated[float, typer.Option(help="The claimed δ.")]
Confidence = Annotated[float, typer.Option(help="How sure a refutation must be.")]
FreshSeed = Annotated[int | None, typer.Option(min=0, help="Makes our own draws repeatable.")]
_Epsilon = Annotated[float, typer.Option(help="The protocols' ε.")]
_Sizes = Annotated[
    list[int] | None, typer.Option("--size", help="An n, for 3n nodes. Repeat for several.")
]
_OURS = {
    "rr": "hushgraph:RandomizedResponseProtocol",
    "exact": "hushgraph.auditing.gray_box:ExactProtocol",
}


def attack(
    protocol: Annotated[
        str,
        typer.Argument(
            metavar="PROTOCOL",
            help="rr (ours), exact (no noise), or your own as module:object. It needs the methods "
            "randomize(node, neighbors, n) and estimate(reports).",
        ),
    ] = "rr",
    epsilon: Annotated[
        float | None,
        typer.Option(help="The claimed ε, at which rr also runs.  [default: 1 for rr]"),
    ] = None,
    delta: ClaimedDelta = 0.0,
    size: Annotated[int, typer.Option(help="The side n of the secret, for 3n nodes.")] = 32,
    queries: Annotated[
        int | None, typer.Option(help="How many to ask.  [default: 8n², or 24n² if noisy]")
    ] = None,
    attacker: Annotated[
        Literal["least-squares", "exhaustive"], typer.Option(help="exhaustive takes n up to 4.")
    ] = "least-squares",
    confidence: Confidence = 0.99,
    seed: FreshSeed = None,
    plot: PlotFile = None,
    as_json: JsonFlag = False,
) -> None:
    """Recover a made-up secret through a one-round triangle protocol."""
    from hushgraph.auditing.reconstruction import MAX_SIZE, reconstruct, ring_secret
    from hushgraph.errors import check_whole
    from hushgraph.plots.lower_bounds import plot_reconstruction

    check_output(False, as_json, plot, overwrite=True)
    check_whole("--size", size, 1, MAX_SIZE)
    if protocol == "rr" and epsilon is None:
        epsilon = 1.0
    with redirect_stdout(sys.stderr):  # the protocol may print
        result = reconstruct(
            _protocol(protocol, epsilon, seed),
            ring_secret(size),
            epsilon=epsilon,
            delta=delta,
            queries=queries,
            attacker=attacker,
            confidence=confidence,
            seed=seed,
        )
    if as_json:
        print_json({"protocol": protocol, **result.to_dict()})
    else:
        shown = {"recovered": f"{result.fraction_correct:.1%} of {size**2:,} bits"}
        if result.ceiling is not None:
            shown["ceiling"] = f"{result.ceiling:.1%} on average, if the claim is true"
        print_fields(
            {"protocol": protocol, "queries": result.queries, **shown, "verdict": result.verdict}
        )
    if plot:
        plot_reconstruction(result).savefig(plot)


def _protocol(name: str, epsilon: float | None, seed: int | None) -> Any:
    from hushgraph.evaluation.own_protocols import as_protocol, load_object
    from hushgraph.privacy.randomness import InsecureSeed

    if ":" not in (name := _OURS.get(name, name)):
        raise InputError(f"There is no protocol {name!r}. Give rr, exact, or module:object.")
    return as_protocol(load_object(name), epsilon, None if seed is None else InsecureSeed(seed))


def bounds(
    epsilon: _Epsilon = 1.0,
    sizes: _Sizes = None,
    trials: Trials = 40,
    seed: Seed = 0,
    plot: PlotFile = None,
    as_json: JsonFlag = False,
) -> None:
    """Measure local triangle errors on the graphs of the lower bounds."""
    from hushgraph.auditing.reductions import SIZES, measure_bounds
    from hushgraph.plots.lower_bounds import plot_bounds

    check_output(False, as_json, plot, overwrite=True)
    rows = measure_bounds(epsilon, sizes or SIZES, trials, seed)
    _print(rows, as_json)
    if plot:
        plot_bounds(rows).savefig(plot)


def summation(
    epsilon: _Epsilon = 1.0,
    sizes: _Sizes = None,
    trials: Trials = 40,
    seed: Seed = 0,
    as_json: JsonFlag = False,
) -> None:
    """Sum bits through the two-round triangle count, as its lower bound does."""
    from hushgraph.auditing.reductions import SIZES, measure_summation

    _print(measure_summation(epsilon, sizes or SIZES, trials, seed), as_json)


def anticoncentration(
    size: Annotated[int, typer.Option(help="The side of the matrices.")] = 32,
    draws: Annotated[int, typer.Option(help="Random queries for each matrix.")] = 20_000,
    seed: Seed = 0,
    as_json: JsonFlag = False,
) -> None:
    """Check the theorem behind the attack on random and extreme matrices."""
    from hushgraph.auditing.anticoncentration import check_anticoncentration

    _print(check_anticoncentration(size, draws, seed), as_json)


def _print(rows: Rows, as_json: bool) -> None:
    if as_json:
        print_json({"rows": rows})
    else:
        print_table(rows)
