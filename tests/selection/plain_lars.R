# Each variable's path from lars on all the other columns, with nothing clever.
# Prints a line for each step: the variable, then the predictors in its model, counting from 0.
a <- commandArgs(TRUE)
x <- as.matrix(read.table(a[1]))
x <- scale(x) / sqrt(nrow(x) - 1) # lars' thresholds are absolute, so the response has unit length too.
for (i in seq_len(as.integer(a[4]))) {
  others <- seq_len(ncol(x))[-i]
  path <- lars::lars(x[, others, drop = FALSE], x[, i], a[2], max.steps = as.integer(a[3]), use.Gram = FALSE)
  active <- integer()
  for (action in path$actions[seq_len(nrow(path$beta) - 1)]) {
    active <- setdiff(c(active, action[action > 0]), -action)
    cat(i - 1, others[active] - 1, "\n")
  }
}
