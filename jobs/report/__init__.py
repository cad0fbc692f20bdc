"""Report: a lake as a page that opens offline."""
