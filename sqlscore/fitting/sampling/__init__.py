"""Step 1: open the data, label its rows, and find its keys."""
