"""The quick audit of all that we ship. All cases together raise a false alarm for 1% of seeds."""

import pytest

from hushgraph.auditing.cases import QUICK_TRIALS
from hushgraph.auditing.registry import CASES

pytestmark = pytest.mark.statistical


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_the_claim_stands(case):
    found = case.audit(QUICK_TRIALS, seed=0, confidence=1 - 0.01 / len(CASES))
    assert not found.refutes(case.epsilon), str(found)
