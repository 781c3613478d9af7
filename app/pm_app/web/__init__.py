"""The JavaScript library in `lib/`, the page in `page/`, writing them out, and serving bots."""
