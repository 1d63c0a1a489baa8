from importlib.metadata import version


def test_version(cli):
    outcome = cli("--version")
    assert (outcome.code, outcome.out) == (0, f"hushgraph {version('hushgraph')}\n")
