"""Finding the rows that are near copies of each other, and grouping them."""
