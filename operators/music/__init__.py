"""Build Track, and One Ball per Note."""
