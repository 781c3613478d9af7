"""The JavaScript library in `lib/`, the browser edition in `page/`, and writing them out."""

from pm_app.web.server import serve

__all__ = ["serve"]
