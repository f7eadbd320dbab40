"""A table's labelled rows, their split, and counts over them in SQL. Fitting and validation share these."""
