"""The graph argument and its options, declared once for every command that reads a graph.

Give the command a parameter of type `GraphInput`, and decorate it::

    @reads_graph()
    def count(source: GraphInput, epsilon: Annotated[float, typer.Option()]) -> None:
        graph = source.load()

On the command line that parameter becomes GRAPH, --nodes, --columns and the rest, in its place
among the command's arguments. A command that brings its own roster uses
``@reads_graph(nodes=False)`` and ``source.load_for_cuts(groups)``. One that publishes nothing calls
``source.load(default_public=True)``.
"""

import functools
import inspect
import sys
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hushgraph.cli.options import Encoding, LabelColumn
from hushgraph.errors import InputError

if TYPE_CHECKING:
    from hushgraph.graph.assembling import Nodes
    from hushgraph.graph.model import Graph


def _option(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help, show_default=False)


@dataclass(frozen=True)
class GraphInput:
    """A graph's file and how to read it."""

    graph: Annotated[
        Path, typer.Argument(metavar="GRAPH", help="An edge list, a matrix or a graph file.")
    ]
    nodes: Annotated[
        str | None,
        _option(
            "FILE|private|public",
            "The roster. Without one: 'private' for counts that hide who is there, or 'public' if "
            "the graph's own nodes may be known.",
        ),
    ] = None
    label_column: LabelColumn = None
    drop_unknown: Annotated[
        bool, typer.Option("--drop-unknown", help="Drop ties to people who are not on the roster.")
    ] = False
    columns: Annotated[
        str | None,
        _option("A,B,...", "The sender's column, then the recipients', by name or number from 1."),
    ] = None
    split: Annotated[str | None, _option("MARK", "What separates recipients in one cell.")] = None
    time_column: Annotated[str | None, _option("COLUMN", "The column of times.")] = None
    since: Annotated[str | None, _option("TIME", "Keep rows from this date or Unix time.")] = None
    until: Annotated[str | None, _option("TIME", "Keep rows before this one.")] = None
    max_recipients: Annotated[int | None, _option("N", "Drop rows with more recipients.")] = None
    directed: Annotated[
        bool, typer.Option("--directed", help="Keep who names whom, in `table` and `report`.")
    ] = False
    weight: Annotated[
        str | None, _option("COLUMN", "The column or attribute of weights (0 is no tie), or none.")
    ] = None
    min_weight: Annotated[
        float | None, _option("W", "Keep pairs with at least this many rows, or this much weight.")
    ] = None
    node_key: Annotated[
        str | None, _option("KEY", "What names a node in GML, GraphML, GEXF or Pajek: id, label...")
    ] = None
    format: Annotated[
        str | None,
        _option("NAME", "edgelist, matrix, adjlist, sif, mtx, metis, pajek, gml, graphml or gexf."),
    ] = None
    encoding: Encoding = None
    header: Annotated[
        bool | None,
        typer.Option(
            "--header/--no-header", help="Whether the first row is a header.", show_default=False
        ),
    ] = None
    sheet: Annotated[str | None, _option("NAME", "The workbook's sheet of ties.")] = None

    def read_groups(self, path: Path, column: str | None) -> dict[str, str]:
        """Read a groups file, whose labels are in --label-column."""
        from hushgraph.files.labels import read_groups

        return read_groups(
            path, column=column, label_column=self.label_column, encoding=self.encoding
        )

    def load(self, *, default_public: bool = False) -> "Graph":
        """Read the graph for a statistic of its ties."""
        graph = self.load_with_notes(default_public=default_public)[0]
        if graph.weights_wanted:
            print("Note: each tie counts once. --weight only drops rows of 0.", file=sys.stderr)
        if self.directed:
            print("Note: each pair counts once, in whichever direction.", file=sys.stderr)
        return replace(graph, weights_wanted=False)

    def load_for_cuts(
        self, nodes: "Nodes | None", max_weight: float | None = None, *, direction: bool = False
    ) -> "Graph":
        """Read the graph for sums between groups, on the roster `nodes` or that of --nodes."""
        if self.directed and not direction:
            raise InputError("Only table and report keep direction. Leave out --directed.")
        graph, notes = self.load_with_notes(nodes)
        if max_weight is None and notes.get("weights_hold") == "amounts":
            raise InputError(
                f"--weight {self.weight} holds amounts, but each tie would count once. To sum "
                "them, use table, report, release or synthesize with --max-weight. To count the "
                "ties of some weight or more, add --min-weight; to count all, give --weight none."
            )
        return replace(graph, weights_wanted=False)

    def load_with_notes(
        self, nodes: "Nodes | None" = None, *, default_public: bool = False
    ) -> "tuple[Graph, dict[str, str | int]]":
        """Read the graph, and say how. The notes are not for publication."""
        from hushgraph.graph.options import Options
        from hushgraph.graph.reading import read_with_notes

        options = {field.name: getattr(self, field.name) for field in fields(Options)}
        if nodes is None:
            nodes = "public" if self.nodes is None and default_public else self.nodes
        else:
            options["label_column"] = None
        return read_with_notes(self.graph, nodes, Options(**options))


def reads_graph(
    *, nodes: bool = True, optional: bool = False
) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Spread a command's `GraphInput` parameter into arguments, with or without --nodes.

    If GRAPH is ``optional`` and left out, the `GraphInput` has None for it.
    """
    declared = dict(inspect.signature(GraphInput).parameters)
    if not nodes:
        del declared["nodes"]
    if optional:
        declared["graph"] = declared["graph"].replace(default=None)

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        own = list(inspect.signature(command, eval_str=True).parameters.values())
        (place,) = (i for i, parameter in enumerate(own) if parameter.annotation is GraphInput)
        argument, *options = declared.values()
        spread = [*own[:place], argument, *own[place + 1 :], *options]

        @functools.wraps(command)
        def run(**values: Any) -> None:
            source = GraphInput(**{name: values.pop(name) for name in declared})
            command(**{own[place].name: source}, **values)

        keywords = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in spread]
        run.__signature__ = inspect.Signature(keywords)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in spread}
        return run

    return decorate
