"""What a new bake has to know of earlier ones: kept shots, and the bodies that they met."""
