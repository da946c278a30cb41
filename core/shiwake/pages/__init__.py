"""What the reports and the served pages share: their look, and the helpers of their scripts."""
