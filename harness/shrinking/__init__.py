"""`repro shrink`: cutting a script down while it keeps its symptom on one release and stays clean on another."""
