"""The stepped engine's bodies: their state, their contact constraints, and what each mode does in a step."""
