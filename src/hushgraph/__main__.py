"""`python -m hushgraph`."""

from hushgraph.cli.main import main

main()
