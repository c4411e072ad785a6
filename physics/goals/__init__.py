"""What the solver is asked for: flights, their goals, and how near a trial comes to those."""
