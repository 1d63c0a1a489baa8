"""Each local protocol, run in one process that holds the whole graph and plays every part."""
