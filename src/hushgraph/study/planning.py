"""What to expect of a study before anyone is invited."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array, diags_array, tril

from hushgraph.arrays import Bools, Ints
from hushgraph.errors import InputError
from hushgraph.mechanisms.catalog import listed
from hushgraph.mechanisms.local.absentees import least_cycle_variance
from hushgraph.mechanisms.summary.one_round import Grouping, Lists
from hushgraph.privacy.guarantee import NO_GUARANTEE
from hushgraph.privacy.randomness import InsecureSeed
from hushgraph.privacy.samplers import two_draws_error
from hushgraph.privacy.smooth import SmoothNoise
from hushgraph.results.estimate import Estimate
from hushgraph.results.survey import Survey
from hushgraph.roster import Roster
from hushgraph.study.form import Form
from hushgraph.study.outcome import Outcome
from hushgraph.study.protocols import BY_NAME, Sent, protocol_for
from hushgraph.study.split.figures import draw_noise, plan_figures
from hushgraph.study.split.rehearsal import at_most, exact_numbers
from hushgraph.study.split.results import survey_of
from hushgraph.study.split.terms import MAX_PEOPLE, SplitTerms
from hushgraph.study.terms import Terms
from hushgraph.system.workers import with_progress

MAX_REHEARSED = 20_000
_MOST_REHEARSED = {("four_cycles", 2): 2000}  # each device takes a time that grows as n³
USUAL_CONTACTS = 10
_FIGURES = {"summary": ["edges", "stars", "triangles"], "table": ["edges"]}


def least_errors(terms: Terms, form: Form) -> dict[str, float]:
    """Each count's standard error if all answer and nobody has a tie. Ties only add to it."""
    if isinstance(terms, SplitTerms):
        return {name: two_draws_error(figure.noise) for name, figure in terms.figures.items()}
    parts: Any = protocol_for(terms).protocol.rounds[-1]
    size, variances = terms.size, {}
    for name in _FIGURES.get(terms.statistic, [terms.statistic]):
        if name in ("edges", "stars"):
            nobody = np.zeros((size, terms.groups or 1), dtype=np.int64)
            everyone, grouping = np.ones(size, dtype=bool), Grouping.unknown(size, 0)
            lists = Lists(nobody, parts[-1].noise, everyone, grouping, NO_GUARANTEE)
            variances[name] = lists.shares(name)[1].variance
        elif name.startswith("degree"):
            variances["a degree"] = parts[-1].noise.variance
        elif name in BY_NAME:
            continue  # their errors are those of the graph's shape, and have no formula
        elif terms.rounds == 1:
            length = 3 if name == "triangles" else 4
            variances[name] = least_cycle_variance(size, parts[0].response, length)
        elif name == "four_cycles":
            # The unit of the noise is the largest of n²/2 estimates of 2-paths. 1.3 is fitted.
            unit_squared = (
                1.3 * parts[0].response.variance ** 2 * (size - 2) * math.log(size**2 / 2)
            )
            least = SmoothNoise(parts[0].epsilon).variance(np.zeros(size))
            variances[name] = max(unit_squared, 0.25) * least.sum()
        else:
            parameters = parts[0].parameters
            steps = parameters.largest_term * parameters.strides(np.arange(size))
            variances[name] = steps**2 @ parameters.count_noise.variance(np.zeros(size))
    if terms.groups:
        smallest = min(Counter(form.groups).values())
        variances["a cell of the table"] = smallest * parts[-1].noise.variance
    return {name: math.sqrt(variance) for name, variance in variances.items()}


def evaluated_as(statistic: str) -> str:
    """The command of `hushgraph evaluate` that shows what to expect of a study."""
    return listed([statistic]) if statistic in (*BY_NAME, "degree_distribution") else "study"


def error_with_helpers(terms: Terms, form: Form) -> float | None:
    """The triangles' error with helpers and `USUAL_CONTACTS`, if the local one is much larger."""
    if isinstance(terms, SplitTerms) or terms.size > MAX_PEOPLE:
        return None
    figures = plan_figures(terms.statistic, terms.epsilon, "tie", USUAL_CONTACTS, terms.groups)
    error = two_draws_error(figures["triangles"].noise)
    return error if least_errors(terms, form).get("triangles", 0) > 2 * error + 1 else None


@dataclass(frozen=True)
class Behaviour:
    """How people fall short. Each is a share, and who does what is drawn at random."""

    absent: float = 0.0
    leave: float = 0.0
    """Of those who answered round 1, the share who miss round 2."""
    one_sided: float = 0.0
    """The share of ties that only one end names."""

    def __post_init__(self) -> None:
        for name, share in vars(self).items():
            if not 0 <= share <= 1:
                option = name.replace("_", "-")
                raise InputError(f"--{option} is a share from 0 to 1, not {share:g}. Try 0.3.")


def rehearse(
    terms: Terms,
    ties: tuple[Ints, Ints],
    grouping: Grouping,
    behaviour: Behaviour,
    trials: int,
    seed: int,
) -> list[dict[str, Any]]:
    """Run the study's own bytes on known ties, and hold each figure against what it estimates.

    Each trial draws anew who names whom, who answers, and the order of the nodes.
    """
    answered = round(terms.size * (1 - behaviour.absent))
    most = _MOST_REHEARSED.get((terms.statistic, terms.rounds), MAX_REHEARSED)
    if terms.size > most or answered < 5:
        raise InputError(
            f"This rehearsal takes up to {most:,} people, of whom 5 or more answer, not "
            f"{answered:,} of {terms.size:,}."
        )
    if (name := evaluated_as(terms.statistic)) != "study":
        raise InputError(f"A study of {name} has no one error. Try `hushgraph evaluate {name}`.")
    generator, noise = np.random.default_rng(seed), InsecureSeed(seed)
    found: dict[tuple[str, str], list[tuple[float, Estimate]]] = defaultdict(list)
    for _ in with_progress(iter(range(trials)), trials, "Rehearsing"):
        places = generator.permutation(terms.size)
        names = _nominations(places[ties[0]], places[ties[1]], terms, behaviour, generator)
        groups = Grouping(grouping.names, grouping.numbers[np.argsort(places)])
        present = generator.permutation(terms.size) < answered
        if isinstance(terms, SplitTerms):
            lists = at_most(names, terms.max_contacts, generator)
            for name, truth, estimate in _opened(terms, lists, present, groups, noise):
                about = "the roster" if present.all() else "those who answered"
                found[name, about].append((truth, estimate))
            continue
        stayed = present & (generator.random(terms.size) >= behaviour.leave)
        rounds = _reports(terms, groups, names, [present, stayed], noise)
        outcome = Outcome.of(terms, rounds, Roster(range(terms.size)), groups)
        for about, survey, among in (
            ("those who answered", outcome.survey, present),
            ("the roster", outcome.scaled, np.ones_like(present)),
        ):
            for name, truth, estimate in _compared(terms, survey, names, among, groups):
                of_all = present.all() or (name == "transitivity" and terms.rounds == 1)
                found[name, "the roster" if of_all else about].append((truth, estimate))
    return [_score(*key, pairs) for key, pairs in found.items()]


def _nominations(
    low: Ints, high: Ints, terms: Terms, behaviour: Behaviour, generator: np.random.Generator
) -> csr_array:
    draws = generator.random(len(low))
    kept = np.append(draws >= behaviour.one_sided / 2, 1 - draws > behaviour.one_sided / 2)
    ends = np.append(low, high)[kept], np.append(high, low)[kept]
    return csr_array((np.ones(kept.sum()), ends), shape=(terms.size, terms.size))


def _reports(
    terms: Terms, grouping: Grouping, names: csr_array, answering: list[Bools], noise: InsecureSeed
) -> list[Sent]:
    wire, source = protocol_for(terms, grouping), noise.next_stream()
    rounds: list[Sent] = []
    for round in range(1, terms.rounds + 1):
        broadcast, sent = wire.broadcasts(rounds, source), {}
        for position in np.flatnonzero(answering[round - 1]).tolist():
            tied = np.zeros(terms.size, dtype=bool)
            tied[names.indices[names.indptr[position] : names.indptr[position + 1]]] = True
            sent[position] = wire.randomize(round, position, tied, broadcast(position), source)
        rounds.append(sent)
    return rounds


def _opened(
    terms: SplitTerms, names: csr_array, among: Bools, grouping: Grouping, noise: InsecureSeed
) -> Iterator[tuple[str, float, Estimate]]:
    """As `_compared`, with helpers. Their arithmetic is exact, so only their noise is drawn."""
    figures, inside = terms.figures, names[among][:, among]
    exact = exact_numbers(figures, inside, grouping.numbers[among], terms.groups)
    noisy = exact + sum(draw_noise(figures, noise.next_stream()) for _ in range(2))
    truth, survey = (survey_of(terms, grouping.names, x.tolist()) for x in (exact, noisy))
    for name, estimate in survey.figures.items():
        yield name, truth.figures[name].value, estimate
    for name in ("table", "mutual_table"):
        if table := getattr(survey, name):
            for first, second, cell in table.cells():
                where = "within a group" if first == second else "across"
                yield f"{name}, {where}", getattr(truth, name)[first, second].value, cell


def _compared(
    terms: Terms, survey: Survey | None, names: csr_array, among: Bools, grouping: Grouping
) -> Iterator[tuple[str, float, Estimate]]:
    """Yield each figure's name, its true value for these people, and its estimate."""
    if survey is None:
        return
    only = diags_array(among.astype(np.float64))
    lists = only @ names
    inside = lists @ only
    for name, estimate in survey.figures.items():
        graph = lists if terms.rounds == 1 and name in ("edges", "stars") else inside
        if name == "transitivity" and terms.rounds == 1:
            graph = names
        if terms.statistic in ("triangles", "four_cycles"):
            graph = tril(graph) + tril(graph).T  # each pair is read from its later end
        yield name, _exact(name, csr_array(graph)), estimate
    if survey.table:
        members = np.eye(len(grouping.names))[grouping.numbers]
        truths = (members.T @ (lists @ members)).ravel()
        for truth, (first, second, cell) in zip(truths, survey.table.cells(), strict=True):
            yield f"table, {'within a group' if first == second else 'across'}", truth, cell


def _exact(name: str, names: csr_array) -> float:
    degrees = names.sum(axis=1)
    if name in ("edges", "stars"):
        return float(degrees.sum() if name == "edges" else degrees @ (degrees - 1)) / 2
    paths = names @ names
    if name == "four_cycles":
        return float(paths.data @ (paths.data - 1) - degrees @ (degrees - 1)) / 8
    closed = float((paths * names).sum())
    return closed / (6 if name == "triangles" else max(float(degrees @ (degrees - 1)), 1))


def _score(name: str, about: str, pairs: list[tuple[float, Estimate]]) -> dict[str, Any]:
    truths = np.array([truth for truth, _ in pairs])
    errors = np.array([estimate.value for _, estimate in pairs]) - truths
    lows, highs = np.array([estimate.interval() for _, estimate in pairs]).T
    truth, rmse = float(truths.mean()), math.sqrt(np.mean(errors**2))
    slack = 1e-9 * (1 + truths)
    return {
        "figure": name,
        "about": about,
        "truth": truth,
        "bias": float(errors.mean()),
        "rmse": rmse,
        "relative_rmse": rmse / truth if truth else None,
        "coverage": float(np.mean((lows - slack <= truths) & (truths <= highs + slack))),
    }
