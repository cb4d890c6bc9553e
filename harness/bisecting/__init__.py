"""`repro bisect`: where a repro's outcome changes, and the package or commit that changes it."""
