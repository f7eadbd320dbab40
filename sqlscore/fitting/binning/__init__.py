"""Step 3: merge each histogram into bins, with their WOE and IV."""
