"""Thresholds that several steps have to agree on."""

# A variable that others explain to within this share of its variance is an exact function of them. That
# takes in copies rounded to five digits, and keeps 1 / K_ii², the Hessian's low end, above rounding.
EXACT = 1e-8

# Chance correlations with this much more variance than was assumed need no correction. Among a million pairs,
# they add half as many chance edges again.
HARMLESS_INFLATION = 0.03
