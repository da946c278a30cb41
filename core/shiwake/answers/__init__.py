"""The answers that a person gives in `shiwake label`: their file, and what they add up to."""
