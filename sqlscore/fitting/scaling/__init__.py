"""Step 6: points, performance, pd and ratings."""
