"""The operators for heaps: Fill, and Colour by Ending."""
