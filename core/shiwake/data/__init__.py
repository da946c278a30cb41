"""What flows through a pipeline: tables, rows, labels, tokens, features and predictions."""
