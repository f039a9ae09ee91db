"""What the panels that check states share."""
