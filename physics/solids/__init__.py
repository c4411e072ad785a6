"""The engine for solids, and for the balls that are near them."""
