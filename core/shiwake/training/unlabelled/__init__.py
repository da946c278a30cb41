"""Learning from rows that have no labels, by self-training or from a teacher."""
