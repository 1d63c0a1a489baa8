"""Studies whose trust is split among three servers, as docs/helper-protocol.md defines them."""
