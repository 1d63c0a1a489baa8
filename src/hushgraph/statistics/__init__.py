"""The public counting functions: each checks its input, pays, and runs a protocol."""
