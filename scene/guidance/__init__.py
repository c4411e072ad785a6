"""What gets a new user going: quick starts, an example, and cures for a shot that touches nothing."""
