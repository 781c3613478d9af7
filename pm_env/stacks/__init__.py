"""Number Stacks."""
