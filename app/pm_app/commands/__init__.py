"""One module a command. Each imports the heavy packages only when run, so `--help` is instant."""
