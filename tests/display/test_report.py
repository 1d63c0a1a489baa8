import numpy as np
import pytest

import hushgraph as hg
from hushgraph.results.report import OutsideShare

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
    for place in (".heat [scope=row]", ".heat [scope=col]", ".bars .label"):
        assert set(NAMES) <= set(page.locator(place).all_text_contents())
    assert page.locator(".heat td:not(.corner)").count() == 42 * 42


@pytest.mark.parametrize(("media", "width"), [("screen", 340), ("screen", 1280), ("print", 700)])
def test_nothing_spills_off_a_phone_a_desk_or_a_sheet(browser, crowded, media, width):
    page = browser.new_page(viewport={"width": width, "height": 800})
    page.emulate_media(media=media)
    page.goto(crowded.as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.parametrize(("epsilon", "marked"), [(0.001, True), (1000, False)])
def test_a_figure_is_marked_when_it_is_mostly_noise(browser, epsilon, marked):
    page = browser.new_page()
    page.set_content(company(NAMES, epsilon=epsilon, insecure_seed=hg.InsecureSeed(0)).html())
    for place in (".card .mark", ".long .mark", ".faint"):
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
    graph = hg.as_graph([(1, 2), (2, 3), (3, 1), (3, 4)], nodes="public")
    made = hg.report(graph, {1: "a", 2: "a", 3: "a", 4: "b"}, epsilon=1000)
    assert [share.value for share in made.outside_shares()] == [0.25, 1]


@pytest.mark.statistical
@pytest.mark.parametrize(("inside", "outside"), [(2, 10), (30, 5), (400, 900), (0, 200)])
def test_a_shares_interval_covers_it(inside, outside):
    """0.9 is over four standard errors below 0.95."""
    privacy = hg.Guarantee(1, 0, "central", "roster")
    draws = np.random.default_rng(0).normal([inside, outside], [5, 30], size=(500, 2))
    shares = [
        OutsideShare("a", 9, hg.Estimate(a, 5, privacy), hg.Estimate(b, 30, privacy))
        for a, b in draws
    ]
    low, high = np.array([share.interval() for share in shares]).T
    truth = outside / (inside + outside)
    assert np.mean((low <= truth) & (truth <= high)) >= 0.9


@pytest.mark.parametrize(("size", "groups"), [(1, 1), (2, 2), (300, 1), (300, 150)])
def test_few_people_and_few_or_many_groups_give_a_page(size, groups):
    graph = hg.as_graph([], nodes=range(size))
    page = hg.report(graph, {node: node % groups for node in range(size)}, epsilon=1).html()
    assert f"{size} people in {groups} groups" in page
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
    assert f"{shown['summary']['edges']['value']:,.0f}" in page.read_text()
    assert str(tmp_path) not in page.read_text()
    for refused in ([page], [tmp_path / "missing" / "a.html"], [staff, "--overwrite"]):
        assert cli(*command, *refused).code == 2
    assert len(ledger.statement().spends) == 1


def test_a_map_that_is_cut_off_says_so(browser):
    page = browser.new_page(viewport={"width": 390, "height": 800})
    page.set_content(company([f"Team {i}" for i in range(12)], epsilon=1).html())
    assert page.locator(".scroll:has(.heat)").evaluate("map => map.scrollWidth > map.clientWidth")
    assert page.get_by_text("Swipe the map").is_visible()
    page.set_viewport_size({"width": 1280, "height": 800})
    assert not page.get_by_text("Swipe the map").is_visible()


def test_a_name_does_not_turn_the_text_around_it():
    graph = hg.as_graph([(1, 2)], nodes="public")
    page = hg.report(graph, {1: "a\u202eb", 2: "c\x1bd"}, epsilon=1).html()
    assert "a b" in page
    assert not {"\u202e", "\x1b"} & set(page)
