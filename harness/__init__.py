"""Find which releases of a Python package have a bug, and what brought or fixed it. See `harness.api`."""

__version__ = "0.1.0"
