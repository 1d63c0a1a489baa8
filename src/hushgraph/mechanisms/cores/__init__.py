"""Core numbers and the densest subgraph, from rounds of noisy h-indices or levels."""
