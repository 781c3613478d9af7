"""What people touch: the `pm-env` command, terminal play, the web page and the JavaScript library.

The command is the public interface. Nothing here is for importing.
"""
