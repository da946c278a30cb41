"""Fitting a pipeline. `trainer.train` is the one function that does it."""
