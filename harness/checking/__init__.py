"""`repro check`: which known bugs affect a lock, from stored results alone."""
