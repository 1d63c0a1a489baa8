"""The `hushgraph` program, also as `python -m hushgraph`."""

import gc


def run() -> None:
    """Run the command line in a process of its own."""
    # Loading numba makes many objects and little garbage. Collecting seldom, and not at all on the
    # way out, saves a quarter of a small job's time.
    gc.set_threshold(200_000)
    from hushgraph.cli.main import main

    try:
        main()
    finally:
        gc.freeze()


if __name__ == "__main__":
    run()
