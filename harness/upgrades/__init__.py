"""`repro upgrade`: which releases between two locks break a user's command."""
