"""A local protocol over a real network: the collector, and the participant who distrusts it."""
