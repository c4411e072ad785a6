"""Build Track: makes the plates on which one ball plays a tune."""
