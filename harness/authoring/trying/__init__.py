"""Runs a report's drafts in the sandbox, and repairs them until one shows the report's symptom."""
