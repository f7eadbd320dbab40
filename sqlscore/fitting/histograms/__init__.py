"""Step 2: count goods and bads by value, set aside what cannot predict, and test the rest against chance."""
