"""From repros to results: plan, run and judge."""
