truth <- simulateGGM(30, 80, seed = 1)
x <- truth$data
colnames(x) <- sprintf("s%02d", seq_len(ncol(x)))
sheet <- data.frame(
  batch = gl(4, 20, labels = c("d", "c", "b", "a")), group = rep(c("control", "treated"), 40),
  age = 20 + (seq_len(80) * 37) %% 53, row.names = colnames(x)
)
genes <- data.frame(SYMBOL = paste0("GENE", rep(1:15, 2)), length = 101:130, row.names = rownames(x))
counts <- withr::with_seed(1, {
  array(rpois(length(x), 200 * exp(x / 3) * rep(runif(80, 0.5, 2), each = 30)), dim(x), dimnames(x))
})
fit <- fitGGM(x)

expect_same_fit <- function(object, expected, tolerance = 1e-8) {
  expect_gt(nrow(edgeTable(expected)), 5)
  expect_identical(adjacency(object), adjacency(expected))
  expect_equal(precision(object), precision(expected), tolerance = tolerance)
}

expect_refused <- function(code, message) {
  expect_error(code, message, class = "pyggmInputError")
}

# What lm leaves of the data.
residualsOn <- function(formula, data = x) {
  t(stats::lm.fit(model.matrix(formula, sheet), t(data))$residuals)
}

inNewSession <- function(task, ..., env = character()) {
  callr::r(task, list(...), env = c(callr::rcmd_safe_env(), env))
}
