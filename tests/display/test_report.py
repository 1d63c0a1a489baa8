import re

import numpy as np
import pytest

import hushgraph as hg
from hushgraph.display import figures

NAMES = ["R&D <east>", "$a_b$", '"><script>window.hit=1</script>', "{{ 7*7 }}", "Very long " * 9]


def company(names, size=420, epsilon=1, **options):
    graph = hg.lookalike(size, 40, 0.3)
    groups = {node: names[node % len(names)] for node in graph.nodes}
    return hg.report(graph, groups, epsilon=epsilon, **options)


@pytest.fixture(scope="module")
def crowded(tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "report.html"
    company([*NAMES, *(f"Department {n}" for n in range(37))], title=NAMES[2]).save(path)
    return path


def test_names_stay_text_and_the_page_loads_nothing_else(browser, crowded):
    page, requests = browser.new_page(), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(crowded.as_uri())
    assert requests == [crowded.as_uri()]
    assert page.locator("script, east").count() == 0
    assert page.title() == NAMES[2]
    for place in (".heat [scope=row]", ".heat [scope=col]", ".groups .label"):
        assert set(NAMES) <= set(page.locator(place).all_text_contents())
    assert page.locator(".heat td:not(.corner)").count() == 2 * 42 * 42


@pytest.mark.parametrize(("media", "width"), [("screen", 340), ("screen", 1280), ("print", 700)])
def test_nothing_spills_off_a_phone_a_desk_or_a_sheet(browser, crowded, media, width):
    page = browser.new_page(viewport={"width": width, "height": 800})
    page.emulate_media(media=media)
    page.goto(crowded.as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.parametrize(("epsilon", "marked"), [(0.07, True), (1000, False)])
def test_a_figure_is_marked_when_it_is_mostly_noise(browser, epsilon, marked):
    page = browser.new_page()
    options = {"epsilon": epsilon, "max_weight": 50, "insecure_seed": hg.InsecureSeed(0)}
    page.set_content(company(NAMES, **options).html())
    for place in (".card .mark", ".groups .mark", ".faint"):
        assert (page.locator(place).count() > 0) == marked
    assert "NOT PRIVATE" in page.locator(".alarm").first.text_content()


def test_the_page_is_paid_for_once_and_its_parts_add_up(tmp_path):
    ledger = hg.Ledger.create(tmp_path / "budget.db", epsilon=1)
    made = company(NAMES, ledger=ledger)
    assert [(spend.what, spend.cost.epsilon) for spend in ledger.statement().spends] == [
        ("report", 1)
    ]
    assert made.summary.privacy.epsilon + made.table.privacy.epsilon == made.privacy.epsilon == 1


def test_a_person_without_a_group_is_named_and_nothing_is_spent(tmp_path):
    ledger = hg.Ledger.create(tmp_path / "budget.db", epsilon=1)
    with pytest.raises(hg.InputError, match="'cy' is in no group"):
        hg.report(hg.as_graph([("bo", "cy")], nodes="public"), {"bo": 1}, epsilon=1, ledger=ledger)
    assert not ledger.statement().spends


def test_outside_shares_on_a_graph_small_enough_to_count_by_hand():
    graph = hg.as_graph([(1, 2), (2, 3), (3, 1), (3, 4)], nodes=range(1, 6))
    made = hg.report(graph, {1: "a", 2: "a", 3: "a", 4: "b", 5: "b"}, epsilon=1000)
    assert [share.value for share in made.outside_shares().values()] == [0.25, 1]
    assert made.figures["per_person", "a"].value == pytest.approx(7 / 3)


@pytest.mark.parametrize(("size", "groups"), [(1, 1), (2, 2), (300, 1), (300, 150)])
def test_few_people_and_few_or_many_groups_give_a_page(size, groups):
    graph = hg.as_graph([], nodes=range(size))
    page = hg.report(graph, {node: node % groups for node in range(size)}, epsilon=9).html()
    assert re.search(f"{size} (people|person) in {groups} group", page)
    assert ("Only 60 of the 150" in page) == (groups == 150)


def test_results_draw_themselves_in_a_notebook_with_their_guarantee():
    graph = hg.as_graph([("<b>", "bo"), ("bo", "cy")], nodes="public")
    groups = dict(zip(graph.nodes, NAMES, strict=False))
    results = [
        hg.triangles(graph, epsilon=1),
        hg.summary(graph, epsilon=1),
        hg.degrees(graph, epsilon=1),
        hg.degree_distribution(graph, epsilon=1),
        hg.group_table(graph, groups, epsilon=1),
        hg.report(graph, groups, epsilon=1),
    ]
    for result in results:
        html = result._repr_html_()
        assert "ε=1" in html
        assert not any(tag in html for tag in ("<b>", "<east>", "<script>"))


def test_the_command_checks_its_output_before_it_spends(cli, tmp_path):
    cli("example", tmp_path, "--size", 200)
    ledger = hg.Ledger.create(tmp_path / "budget.db", epsilon=5)
    staff, page = tmp_path / "staff.csv", tmp_path / "report.html"
    command = ["report", tmp_path / "ties.csv", "--groups", staff, "--epsilon", 1]
    command += ["--ledger", ledger.path, "--out"]
    shown = cli(*command, page, "--json").json
    assert f"{shown['summary']['triangles']['value']:,.0f}" in page.read_text()
    assert str(tmp_path) not in page.read_text()
    for refused in ([page], [tmp_path / "missing" / "a.html"], [staff, "--overwrite"]):
        assert cli(*command, *refused).code == 2
    assert len(ledger.statement().spends) == 1


def test_a_map_that_is_cut_off_says_so(browser):
    page = browser.new_page(viewport={"width": 390, "height": 800})
    page.set_content(company([f"Team {i}" for i in range(12)], epsilon=1).html())
    assert page.locator(".scroll").first.evaluate("map => map.scrollWidth > map.clientWidth")
    assert page.get_by_text("Swipe the map").first.is_visible()
    page.set_viewport_size({"width": 1280, "height": 800})
    assert not page.get_by_text("Swipe the map").first.is_visible()


def test_a_name_does_not_turn_the_text_around_it():
    graph = hg.as_graph([(1, 2), (3, 4)], nodes="public")
    page = hg.report(graph, dict(enumerate(["a\u202eb", "c\x1bd"] * 2, 1)), epsilon=9).html()
    assert "a b" in page
    assert not {"\u202e", "\x1b"} & set(page)


BROKEN_WORDS = """() => {
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), broken = [];
  while (walker.nextNode()) for (const word of walker.currentNode.data.matchAll(/\\p{L}+/gu)) {
    const range = new Range();
    range.setStart(walker.currentNode, word.index);
    range.setEnd(walker.currentNode, word.index + word[0].length);
    if (range.getClientRects().length > 1) broken.push(word[0]);
  }
  return broken;
}"""


@pytest.mark.parametrize("directed", [False, True])
def test_no_word_breaks_on_a_phone(browser, directed):
    names = ["Kundenbetreuungsabteilung", "Research and Development", "Telecommunications"]
    groups, ends = {n: names[n % 3] for n in range(90)}, np.random.default_rng(0).integers
    made = None
    for ties in (ends(30, size=(300, 2)) * 3, ends(90, size=(900, 2))):
        graph = hg.as_graph(ties, nodes=groups, directed=directed)
        made = hg.report(graph, groups, epsilon=1, previous=made)
    page = browser.new_page(viewport={"width": 390, "height": 800})
    page.set_content(made.html())
    assert page.locator(".clear").count() > 0
    assert page.evaluate(BROKEN_WORDS) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


@pytest.mark.parametrize("max_weight", [None, 0.01, 1e6])
def test_the_page_holds_no_impossible_number_and_the_json_the_unbiased_ones(max_weight):
    graph, groups = hg.as_graph([(0, 1)], nodes=range(60)), {n: f"G{n % 10}" for n in range(60)}
    made = hg.report(
        graph, groups, epsilon=1, max_weight=max_weight, insecure_seed=hg.InsecureSeed(0)
    )
    text = re.sub(r"(?s)<head>.*</head>|<[^>]*>", " ", made.html()).replace(made.about.date, "")
    assert not re.search(r"(?<!\de)[-−]\d|\bnan\b", text)
    assert np.min(made.to_dict()["table"]["values"]) < 0
    assert made.figures["transitivity",].mostly_noise
    for figure in made.figures.values():
        assert 0 <= figure.interval[0] <= figure.value <= figure.interval[1]


def test_the_page_says_what_it_is():
    import pandas as pd

    log = pd.DataFrame({"From": [1, 3], "To": [2, 4], "Sent": ["2026-04-02"] * 2, "Sum": [7, 8]})
    window = {"time_column": "Sent", "since": "2026-04-01", "until": "2026-07-01"}
    graph = hg.as_graph(
        log, nodes="public", max_recipients=20, weight="Sum", min_weight=3, **window
    )
    made = hg.report(graph, dict.fromkeys(graph.nodes, "a"), epsilon=1, tie_means="A <payment>")
    page = " ".join(made.html().split())
    for fact in (
        "2026-04-01 to 2026-06-30",
        "A &lt;payment&gt;. Direction is ignored. A tie needs a weight of at least 3.",
        "the column “Sum”",
        "more than 20 people",
        "So is the number of recipients",
        made.about.date,
    ):
        assert fact in page


@pytest.mark.statistical
def test_noise_is_seldom_listed_as_a_close_pair_or_coloured():
    """Of 30 pages, more than 6 with a pair or 12 with a colour has a chance below 10⁻³."""
    groups = {node: node // 10 for node in range(200)}
    graph = hg.as_graph([(n, n // 10 * 10 + m) for n in groups for m in range(9)], nodes=groups)
    seed, listed, coloured = hg.InsecureSeed(0), 0, 0
    for _ in range(30):
        table = hg.group_table(graph, groups, epsilon=0.75, insecure_seed=seed)
        listed += any(figures.links(table))
        rows = figures.count_map(table, table.fitted).rows
        coloured += sum(cell.depth is not None for row in rows for cell in row) != 20
    assert listed <= 6
    assert coloured <= 12
