"""Plumbing that knows nothing of texts or labels."""
