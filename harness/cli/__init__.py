"""The `repro` command, one module for each subcommand."""
