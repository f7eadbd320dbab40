"""Step 4: drop the variables that are leaks, noise, weak, unstable or correlated."""
