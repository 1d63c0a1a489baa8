"""Pictures of published results. Needs the extra `plots`."""
