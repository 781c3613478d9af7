"""Run this after changing a game's options or limits. It rewrites `lib/tables.d.ts`, for `tsc`."""

from pm_app.web import tables

if __name__ == "__main__":
    tables.TYPES_FILE.write_bytes(tables.types().encode())
