"""Calibration, metrics of predictions, and the thresholds that keep a promise."""
