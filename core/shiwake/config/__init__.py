"""From settings and a preset to unfitted components."""
