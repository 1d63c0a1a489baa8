"""`hushgraph inspect`: what a file holds, exactly."""

from hushgraph.cli.graph_options import GraphInput, reads_graph
from hushgraph.cli.output import JsonFlag, print_fields, print_json

_NOTICE = "These figures are exact and not for publication."
_CAPTIONS = {
    "node_key": "nodes known by",
    "weights_hold": "the weights are",
    "date_order": "day or month first",
    "rows": "rows read",
    "blank_ends": "rows with a blank end",
    "outside_window": "rows outside the window",
    "over_max_recipients": "rows over --max-recipients",
    "self_loops": "pairs dropped as self-loops",
    "zero_weights": "pairs dropped for weight 0",
    "off_roster": "pairs dropped as off the roster",
    "repeats": "pairs merged as repeats",
    "under_min_weight": "pairs under --min-weight",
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
