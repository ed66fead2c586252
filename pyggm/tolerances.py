"""The one threshold that preparation, selection and the solvers have to agree on."""

# A variable that others explain to within this share of its variance is an exact function of them. That
# takes in copies rounded to five digits, and keeps 1 / K_ii², the Hessian's low end, above rounding.
EXACT = 1e-8
