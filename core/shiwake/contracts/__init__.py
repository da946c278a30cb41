"""What plugins offer, and what the core expects of each kind of component."""
