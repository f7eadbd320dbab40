"""Step 5: the sums over the rows that Newton's method needs, and the selection of variables."""
