"""`hushgraph inspect`: what a file holds, exactly."""

from hushgraph.cli.graph_options import GraphInput, reads_graph
from hushgraph.cli.output import JsonFlag, print_fields, print_json

_NOTICE = "These figures are exact and not for publication."
_CAPTIONS = {
    "node_key": "nodes known by",
    "rows": "rows read",
    "self_loops": "dropped as self-loops",
    "zero_weights": "dropped for weight 0",
    "off_roster": "dropped as off the roster",
    "repeats": "merged as repeats",
}


@reads_graph()
def inspect(source: GraphInput, as_json: JsonFlag = False) -> None:
    """Show a graph's exact counts and how its file is read. Not for publication."""
    from hushgraph.kernels.triangles import count_triangles

    graph, notes = source.load_with_notes(default_public=True)
    counts = {
        "nodes": graph.size,
        "edges": graph.edge_count,
        "triangles": int(count_triangles(graph.size, graph.low, graph.high)),
        "isolated": int((graph.degrees == 0).sum()),
    }
    if as_json:
        print_json({**counts, "notice": _NOTICE, "reading": notes})
        return
    print(_NOTICE, end="\n\n")
    print_fields(counts)
    print()
    print_fields({_CAPTIONS.get(name, name): value for name, value in notes.items()})
