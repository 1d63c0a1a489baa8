"""The commands around a study with helpers."""

import pytest


@pytest.fixture
def create(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "staff.txt").write_text("\n".join(f"p{number}" for number in range(300)))
    for name in "ab":
        assert cli("helper", "init", name, "--json").json["key"].startswith("hgk")
    (tmp_path / "saved.pub").write_bytes(
        b"\xef\xbb\xbf" + (tmp_path / "b/key.pub").read_bytes() + b"\r\n"
    )
    return lambda options: cli("study", "create", "s", "--nodes", "staff.txt", *options.split())


BOTH = "--helper a/key.pub --helper saved.pub"


@pytest.mark.parametrize(("protect", "error"), [("tie", 18), ("person", 90)])
def test_create_states_the_error(create, protect, error):
    made = create(f"--epsilon 1 {BOTH} --max-contacts 10 --protect {protect} --json").json
    assert made["least_std_errors"] == {"triangles": pytest.approx(error, rel=0.001)}
    assert (made["rounds"], made["protect"], len(made["helpers"])) == (1, protect, 2)


@pytest.mark.parametrize(("epsilon", "points"), [(1, True), (50, False)])
def test_a_noisy_local_study_points_to_helpers(create, epsilon, points):
    assert ("with helpers" in create(f"--epsilon {epsilon}").out) == points


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (BOTH, "--max-contacts"),
        ("--max-contacts 10", "Only a study with helpers"),
        ("--protect person", "Only a study with helpers"),
        ("--helper a/key.pub --max-contacts 10", "two different"),
        ("--helper b/key.pub --helper saved.pub --max-contacts 10", "two different"),
        ("--helper a --helper b --max-contacts 10", "is a folder"),
        ("--helper a/key.pub --helper staff.txt --max-contacts 10", "key.pub"),
        (f"{BOTH} --max-contacts 1", "from 2 to"),
        (f"{BOTH} --max-contacts 10 --rounds 2", "one round"),
        (f"{BOTH} --max-contacts 10 --statistic edges", "triangles or a summary"),
    ],
)
def test_a_refusal_names_its_cause_and_leaves_nothing(create, tmp_path, options, cause):
    refused = create(f"--epsilon 1 {options}")
    assert refused.code == 2
    assert cause in refused.err
    assert not (tmp_path / "s").exists()


def test_the_demonstration_is_exact_at_a_huge_epsilon(cli):
    shown = cli("study", "demo", "--helpers", "--size", 20, "--epsilon", 10**6, "--json").json
    assert (shown["model"], shown["value"]) == ("split", shown["true_triangles"])


@pytest.mark.statistical
def test_a_rehearsal_has_the_stated_error(cli):
    """At 400 trials each bound is over 4 standard errors away: a false alarm in 10⁴."""
    options = "--size 60 --max-contacts 10 --epsilon 1 --absent 0.2 --one-sided 0.3 --trials 400"
    (row,) = cli("evaluate", "study", *options.split(), "--json").json["rows"]
    assert 14 < row["rmse"] < 22
    assert abs(row["bias"]) < 4
    assert row["coverage"] > 0.9
