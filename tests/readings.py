"""What the tests of the readers share."""

import csv


def ties(graph):
    """Each tie as "a-b", in the graph's order."""
    return " ".join(
        f"{graph.nodes[i]}-{graph.nodes[j]}" for i, j in zip(graph.low, graph.high, strict=True)
    )


def saved(folder, content, name="ties.csv"):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def workbook(folder, **sheets):
    import openpyxl

    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(folder / "book.xlsx")
    return folder / "book.xlsx"


def pair_weights(graph):
    """Each tie, as a set of two texts, with its weight."""
    weights = [1] * graph.edge_count if graph.weights is None else graph.weights.tolist()
    ends = zip(graph.low, graph.high, weights, strict=True)
    return {frozenset((str(graph.nodes[i]), str(graph.nodes[j]))): w for i, j, w in ends}


def table_rows(path):
    with open(path, encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    assert rows
    return rows
