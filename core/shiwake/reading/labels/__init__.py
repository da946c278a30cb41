"""From the cells of the label columns, as people fill them in, to labels."""
