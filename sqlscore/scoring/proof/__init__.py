"""The proof that the SQL scores as the card says: run by `verify`, or written out as one query by `check`."""
