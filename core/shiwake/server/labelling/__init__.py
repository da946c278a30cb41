"""The page of `shiwake label`, and its API."""
