"""The jl methods at ε=1, δ=10⁻⁶ and 1,000 rows. Run: python benchmarks/projections.py"""

from functools import partial

import numpy as np
from cuts import members, random_sets, real_groups, true_cut
from timing import best_seconds, machine, peak_bytes, real_graph, threads

import hushgraph as hg
from hushgraph.cli.tables import print_table
from hushgraph.evaluation.cuts import published_release
from hushgraph.mechanisms.cuts.request import CutRequest

ROWS = 1000
OVERLAY = 200  # the exact weight for Gaussian coefficients at these settings
METHODS = {
    "jl": {"method": "jl"},
    "jl-fast": {"method": "jl-fast"},
    "jl-expander": {"method": "jl-expander"},
    "jl-sparsified": {"method": "jl-sparsified"},
    "jl-sparsified, global": {"method": "jl-sparsified", "sparsifier": "global"},
}
release = partial(hg.release_cuts, epsilon=1, delta=1e-6, rows=ROWS)


def random_graph(size, ties):
    draws = round(-size * (size - 1) / 2 * np.log1p(-2 * ties / (size * (size - 1))))
    return hg.Graph.from_pairs(size, *np.random.default_rng(0).integers(size, size=(2, draws)))


def accuracy(trials=60):
    _, email, groups = next(real_groups())
    facebook, seed = real_graph("facebook"), hg.InsecureSeed(0)
    for case, graph, sets in [
        ("email-eu-core departments", email, members(groups)),
        ("facebook, s=1", facebook, random_sets(facebook, 1, 200)),
        ("facebook, s=100", facebook, random_sets(facebook, 100, 50)),
    ]:
        truth = np.array([true_cut(graph, s) for s in sets])
        sizes = np.array([len(s) for s in sets])
        formula = (2 / ROWS) ** 0.5 * (truth + OVERLAY * sizes * (1 - sizes / graph.size))
        makers = {
            "published": partial(
                published_release, graph, CutRequest(graph.size, 1, 1e-6, rows=ROWS), seed
            )
        }
        makers |= {name: partial(release, graph, **options) for name, options in METHODS.items()}
        rmse = {}
        for name, make in makers.items():
            answers = [[(a.value, a.std_error) for a in make().cuts(sets)] for _ in range(trials)]
            values, errors = np.moveaxis(answers, 2, 0)
            rmse[name] = np.mean((values - truth) ** 2) ** 0.5
            means = ((values - truth) / formula).mean(axis=1)
            yield {
                "sets": case,
                "method": name,
                "RMSE": rmse[name],
                "published/this": rmse["published"] / rmse[name],
                "this/formula": rmse[name] / np.mean(formula**2) ** 0.5,
                "bias/its error": means.mean() / means.std() * trials**0.5,
                "error/std_error": np.std((values - truth) / errors),
            }


def against_the_matrix_root():
    graph = random_graph(3_000, 10**6)

    def baseline():
        laplacian = np.diag(graph.degrees.astype(float))
        laplacian[graph.low, graph.high] = laplacian[graph.high, graph.low] = -1
        values, vectors = np.linalg.eigh(laplacian)
        normals = np.random.default_rng().standard_normal((ROWS, graph.size))
        return normals * np.sqrt(values.clip(0) + OVERLAY) @ vectors.T

    slow = best_seconds(baseline, 2)
    yield {"3,000 nodes, 10⁶ ties": "eigh and a product", "seconds": slow, "speed-up": 1.0}
    weighted = {f"{name}, weights": METHODS[name] | {"max_weight": 2} for name in ("jl", "jl-fast")}
    for name, options in (METHODS | weighted).items():
        seconds = best_seconds(partial(release, graph, **options))
        yield {"3,000 nodes, 10⁶ ties": name, "seconds": seconds, "speed-up": slow / seconds}


def growth():
    graphs = [random_graph(size, 10 * size) for size in (25_000, 50_000, 100_000)]
    for name, options in METHODS.items():
        peak = peak_bytes(
            "import numpy as np, hushgraph as hg\n"
            "graph = hg.Graph.from_pairs(10**5, *np.random.randint(10**5, size=(2, 10**6)))\n"
            f"hg.release_cuts(graph, epsilon=1, delta=1e-6, rows={ROWS}, **{options})"
        )
        seconds = {
            f"s at n={g.size:,}": best_seconds(partial(release, g, **options), 2) for g in graphs
        }
        yield {"m = 10n": name, **seconds, "peak GiB at 10⁵": peak / 2**30}


if __name__ == "__main__":
    print(machine())
    with threads(1):
        for experiment in (accuracy, against_the_matrix_root, growth):
            print()
            print_table(list(experiment()))
