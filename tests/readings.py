"""What the tests of the readers share."""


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
