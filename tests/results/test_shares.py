import numpy as np
import pytest

import hushgraph as hg
from hushgraph.results.shares import Share, Term


@pytest.mark.statistical
@pytest.mark.parametrize(
    ("inside", "outside"), [(2, 10), (30, 5), (400, 900), (0, 200), (1e6, 3e5)]
)
def test_a_shares_interval_covers_it(inside, outside):
    """0.9 is over four standard errors below 0.95."""
    draws = np.random.default_rng(0).normal([inside, outside], [5, 30], size=(500, 2))
    shares = [
        Share.of(Term(hg.Estimate(a, 5), 0, 1), Term(hg.Estimate(b, 30), 1, 1)) for a, b in draws
    ]
    low, high = np.array([share.interval() for share in shares]).T
    truth = outside / (inside + outside)
    covered = np.mean((low <= truth) & (truth <= high))
    assert 0.9 <= covered <= (0.99 if inside >= 400 else 1)


def test_a_share_of_nothing_may_be_anything():
    share = Share.of(Term(hg.Estimate(-3, 1), 1, 1), Term(hg.Estimate(0, 1), 0, 1))
    assert (share.value, share.interval()) == (0, (0, 1))
