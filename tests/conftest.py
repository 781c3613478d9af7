"""Fixtures that the whole suite shares."""

from web_tools import chromium, node  # noqa: F401
