"""The tolerances that the modules of the solids' engine share.

Lengths are shares of a contact's scale: the lesser of its bodies' radii, which for a solid is half its least thickness.
"""

# A gap this small is closed: an impact passes across it.
TOUCHING = 3e-3
# No step ends with a deeper overlap than this, which leaves most of the promise to the keys.
DEEPEST_OVERLAP = 3e-3
# Bodies are pushed apart to this overlap. With none left, their contact would flicker.
KEPT_OVERLAP = 1e-3
# A solid slides over a step this low as over a seam. It must be more than the deepest overlap.
LIP = 5e-3
# How far a point of contact may stray from the chord of a step.
CHORD_ERROR = 3e-3
# A share of the margin within which contacts are found: two bodies close by at most this more than their gap in a step.
ALLOWANCE = 0.7
# In seconds: no step is longer.
LONGEST_STEP = 0.01
