"""The graph argument and its options, declared once for every command that reads a graph.

Give the command a parameter of type `GraphInput`, and decorate it::

    @reads_graph()
    def count(source: GraphInput, epsilon: Annotated[float, typer.Option()]) -> None:
        graph = source.load()

On the command line that parameter becomes GRAPH, --nodes, --columns and the rest, in its place
among the command's arguments. A command that brings its own roster uses
``@reads_graph(nodes=False)`` and ``source.load(nodes=groups)``. One that publishes nothing calls
``source.load(default_public=True)``.
"""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hushgraph.cli.options import LabelColumn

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
        _option("FILE|public", "The roster, or 'public' if the graph's own nodes may be known."),
    ] = None
    label_column: LabelColumn = None
    columns: Annotated[
        str | None, _option("A,B", "The endpoints' columns, by name or by number from 1.")
    ] = None
    weight: Annotated[
        str | None, _option("COLUMN", "The column or attribute of weights (0 is no tie), or none.")
    ] = None
    node_key: Annotated[
        str | None, _option("KEY", "What names a node in GML, GraphML, GEXF or Pajek: id, label...")
    ] = None
    format: Annotated[
        str | None, _option("NAME", "edgelist, matrix, mtx, metis, pajek, gml, graphml or gexf.")
    ] = None
    header: Annotated[
        bool | None,
        typer.Option(
            "--header/--no-header", help="Whether the first row is a header.", show_default=False
        ),
    ] = None
    sheet: Annotated[str | None, _option("NAME", "The workbook's sheet of ties.")] = None
    drop_unknown: Annotated[
        bool, typer.Option("--drop-unknown", help="Drop ties to people who are not on the roster.")
    ] = False

    def read_groups(self, path: Path, column: str | None) -> dict[str, str]:
        """Read a groups file, whose labels are in --label-column."""
        from hushgraph.files import read_groups

        return read_groups(path, column=column, label_column=self.label_column)

    def load(self, nodes: "Nodes | None" = None, *, default_public: bool = False) -> "Graph":
        """Read the graph on the roster `nodes`, or else on that of --nodes."""
        return self.load_with_notes(nodes, default_public=default_public)[0]

    def load_with_notes(
        self, nodes: "Nodes | None" = None, *, default_public: bool = False
    ) -> "tuple[Graph, dict[str, str | int]]":
        """Read the graph, and say how. The notes are not for publication."""
        from hushgraph.graph.options import Options
        from hushgraph.graph.reading import read_with_notes

        column = self.label_column if nodes is None else None
        if nodes is None:
            nodes = "public" if self.nodes is None and default_public else self.nodes
        options = Options(
            self.columns, self.weight, self.header, self.node_key, self.format, self.sheet
        )
        return read_with_notes(self.graph, nodes, options, self.drop_unknown, column)


def reads_graph(
    *, nodes: bool = True, optional: bool = False
) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Spread a command's `GraphInput` parameter into arguments, with or without --nodes.

    If GRAPH is ``optional`` and left out, the `GraphInput` has None for it.
    """
    fields = dict(inspect.signature(GraphInput).parameters)
    if not nodes:
        del fields["nodes"]
    if optional:
        fields["graph"] = fields["graph"].replace(default=None)

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        own = list(inspect.signature(command, eval_str=True).parameters.values())
        (place,) = (i for i, parameter in enumerate(own) if parameter.annotation is GraphInput)
        argument, *options = fields.values()
        spread = [*own[:place], argument, *own[place + 1 :], *options]

        @functools.wraps(command)
        def run(**values: Any) -> None:
            source = GraphInput(**{name: values.pop(name) for name in fields})
            command(**{own[place].name: source}, **values)

        keywords = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in spread]
        run.__signature__ = inspect.Signature(keywords)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in spread}
        return run

    return decorate
