# Runs lars on a batch of small regressions. This file evaluates to one function, of plain vectors.
#
#   values  for each regression, a square matrix by columns: its predictors, any padding, then its response
#   sizes   how many predictors each regression has
#   steps   the most steps that each may take
#   type    "stepwise" or "lasso"
#
# It returns the coefficients: by regression, then step (0 to the largest of `steps`), then predictor.
# A predictor that is not in the model at a step has NaN, as have all of them once the path has ended.
function(values, sizes, steps, type) {
  side <- as.integer(round(sqrt(length(values) / length(sizes))))
  dim(values) <- c(side, side, length(sizes))
  coefficients <- array(NaN, c(side - 1L, max(steps) + 1L, length(sizes)))
  lars <- lars::lars
  # lars divides 0 by 0 if a predictor that entered in a tie has a direction of exactly zero, as happens
  # with discrete data. A nudge the size of rounding error gets it past.
  follow <- function(x, y, most, nudge = 0) {
    gram <- crossprod(x)
    if (nudge > 0) diag(gram) <- diag(gram) + nudge * seq_len(ncol(x)) / ncol(x)
    tryCatch(
      lars(x, y, type, normalize = FALSE, intercept = FALSE, Gram = gram, max.steps = most),
      error = function(e) if (nudge < 1e-13) follow(x, y, most, 4 * nudge + 4e-15) else stop(e)
    )
  }
  suppressWarnings(for (i in which(sizes > 0 & steps > 0)) {
    x <- values[, seq_len(sizes[i]), i]
    dim(x) <- c(side, sizes[i])
    path <- follow(x, values[, side, i], steps[i])
    active <- logical(sizes[i])
    for (step in seq_len(nrow(path$beta) - 1L)) {
      action <- path$actions[[step]]
      active[abs(action)] <- action > 0
      coefficients[which(active), step + 1L, i] <- path$beta[step + 1L, active]
    }
  })
  as.vector(coefficients)
}
