"""Tunes, and what plays them: a track of plates, or one ball for each note."""
