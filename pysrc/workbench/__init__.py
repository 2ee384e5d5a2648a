"""Training and predicting on a table of the user's own."""
