"""From a points table made elsewhere to a card."""
