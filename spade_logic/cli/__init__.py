"""The command line. Each module is one command, imported only when it runs."""
