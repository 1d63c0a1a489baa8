"""What a mechanism is given once it has been paid for."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from hushgraph.privacy.guarantee import Guarantee
from hushgraph.privacy.randomness import Randomness
from hushgraph.system.workers import THREADS, Workers

Task = TypeVar("Task")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Job:
    """The noise, the guarantee and the workers of one release."""

    noise: Randomness
    privacy: Guarantee
    """That of the whole release. It is attached to results, and never calibrates noise."""
    workers: Workers = THREADS

    def draw(
        self, work: Callable[[Task, Randomness], Result], tasks: Sequence[Task], label: str
    ) -> list[Result]:
        """Run ``work(task, stream)`` for each task. One that is run again repeats its noise."""
        return self.workers.run(self.noise.draws(work, tasks), range(len(tasks)), label)
