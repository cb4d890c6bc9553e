"""The one runner of trials, with what it needs: admission, bytecode, builds from source and unpublished packages."""
