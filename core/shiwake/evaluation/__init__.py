"""Metrics of predictions, and the thresholds that reach a precision."""
