"""The report: a table of groups and a summary, paid for together."""
