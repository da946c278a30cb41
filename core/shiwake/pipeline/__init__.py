"""The stages of a model, from text to a calibrated prediction."""
