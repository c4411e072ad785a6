"""Sets a body's launch, by solver or by hand."""
