"""An evaluation as text, as CSV and as a page."""

from pm_agents.arena.reports.csv_files import match_rows, summary_rows, write_csv
from pm_agents.arena.reports.profile_text import profile_parts
from pm_agents.arena.reports.report import as_html
from pm_agents.arena.reports.text import as_text, columns, pairing_rows, rating_rows, seat_name

__all__ = [
    "as_html",
    "as_text",
    "columns",
    "match_rows",
    "pairing_rows",
    "profile_parts",
    "rating_rows",
    "seat_name",
    "summary_rows",
    "write_csv",
]
