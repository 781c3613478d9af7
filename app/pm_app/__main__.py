"""`python -m pm_app` is the `pm-env` command."""

from pm_app.cli import main

if __name__ == "__main__":
    main()
