"""Serving bots and the page over HTTP, to this machine alone."""
