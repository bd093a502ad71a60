"""Learning from records which algorithm suits which data."""
