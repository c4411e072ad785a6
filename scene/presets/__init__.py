"""What preset files hold, and the real size of a preset's ball."""
