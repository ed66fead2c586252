test_that("the fit is the maximum likelihood estimate on a graph close to the truth", {
  K <- as.matrix(precision(fit))
  S <- cov(t(x)) * 79 / 80
  expect_lt(max(abs(solve(K) - S)[K != 0]), 1e-5)
  expect_gt(sum(adjacency(fit) & adjacency(truth$graph)) / sum(adjacency(fit)), 0.7)
  expect_equal(as.matrix(partialCor(fit)), 2 * diag(30) - cov2cor(K))
  expect_equal(covariance(fit, c("V03", "V01"), 1:4), solve(K)[c(3, 1), 1:4])
  expect_equal(covariance(fit, "V02"), solve(K)[2, 2, drop = FALSE])
  expect_s4_class(precision(fit), "dsCMatrix")
  expect_identical(dimnames(partialCor(fit)), list(rownames(x), rownames(x)))
  expect_true(validObject(fit, complete = TRUE))
})

test_that("logLik is the Gaussian log-likelihood, and AIC and BIC count its parameters", {
  K <- as.matrix(precision(fit))
  densities <- (log(det(K)) - 30 * log(2 * pi) - mahalanobis(t(x), rowMeans(x), K, inverted = TRUE)) / 2
  expect_equal(scoreSamples(fit, x), densities)
  df <- nrow(edgeTable(fit)) + 2 * 30
  expect_equal(AIC(fit), -2 * sum(densities) + 2 * df)
  expect_equal(BIC(fit), -2 * sum(densities) + log(80) * df)
  expect_identical(nobs(fit), 80L)
  adjusted <- fitGGM(x, fit, model.matrix(~batch, sheet))
  expect_equal(attr(logLik(adjusted), "df"), df + 3 * 30)
})

test_that("the tables agree with the matrices", {
  edges <- edgeTable(fit)
  expect_identical(edges$partial_correlation, partialCor(fit)[cbind(edges$source, edges$target)])
  expect_false(is.unsorted(-abs(edges$partial_correlation)))
  expect_identical(nodeTable(fit)$degree, unname(Matrix::rowSums(adjacency(fit))))
  hub <- names(fit)[which.max(nodeTable(fit)$degree)]
  near <- edgeTable(fit, hub)
  expect_setequal(c(near$source, near$target), c(hub, names(which(adjacency(fit)[hub, ]))))
  K <- precision(fit)[hub, ]
  expect_equal(coef(fit, hub), -K[K != 0 & names(K) != hub] / K[[hub]])
})

test_that("show and summary describe models and graphs", {
  expect_output(show(fit), paste("GGM of 30 variables and", nrow(edgeTable(fit)), "edges.*converged"))
  expect_output(print(summary(fit)), "Edges:.*partial_correlation.*Hubs:.*degree")
  expect_identical(summary(fit)$settings$rule, "or")
  expect_output(print(summary(selectGraph(x))), "GGMGraph of 30")
  expect_refused(precision(selectGraph(x)), "Fit it first")
})

test_that("an empty graph has empty tables", {
  expect_warning(empty <- fitGGM(x, max_neighbors = 0), "empty", class = "pyggmWarning")
  expect_identical(edgeTable(empty), edgeTable(fit)[0, ])
  expect_identical(nrow(edgeSignificance(empty, x)), 0L)
  expect_length(coef(empty, 1), 0)
  expect_output(print(summary(empty)), "0 edges")
})

test_that("options reach Python", {
  expect_gt(nrow(edgeTable(selectGraph(x, gamma = 0))), nrow(edgeTable(fit)))
  settings <- summary(fitGGM(x, max_neighbors = 2, patience = NULL, solver = "lbfgs", n_jobs = 1))$settings
  given <- list(max_neighbors = 2L, patience = NULL, solver = "lbfgs")
  expect_identical(settings[names(given)], given)
  expect_length(names(fitGGM(x, top_variable = 20)), 20)
  expect_refused(fitGGM(x, maxNeighbors = 2), "Did you mean max_neighbors")
  expect_refused(selectGraph(x, solver = "lbfgs"), "Unknown argument 'solver'")
  expect_refused(fitGGM(x, progress = NA), "not NA")
})

test_that("lars runs in this session, and selects the native engine's graph", {
  skip_if_not_installed("lars")
  calls <- 0
  driver <- larsDriver()
  local_mocked_bindings(larsDriver = function() {
    function(...) {
      calls <<- calls + 1
      driver(...)
    }
  })
  native <- selectGraph(x, engine = "native")
  expect_identical(calls, 0)
  expect_identical(adjacency(selectGraph(x, engine = "lars")), adjacency(native))
  expect_gt(calls, 0)
  expect_gt(sum(adjacency(selectGraph(x, method = "lasso")) & adjacency(native)), 10)
  expect_false(reticulate::py_eval("'rpy2' in __import__('sys').modules"))
})

test_that("without lars the native engine runs", {
  local_mocked_bindings(larsDriver = function() NULL)
  expect_identical(summary(selectGraph(x))$settings$engine, "native")
  expect_error(selectGraph(x, engine = "lars"), 'install.packages("lars")', fixed = TRUE, class = "pyggmError")
})

test_that("a covariance matrix gives the model of its samples", {
  S <- cov(t(x)) * 79 / 80
  expect_same_fit(fitCovariance(S, 80), fit, 1e-5)
  expect_same_fit(fitCovariance(S[, 30:1], 80), fit, 1e-5)
})

test_that("predictions are conditional means, laid out as the data are", {
  K <- as.matrix(precision(fit))
  expected <- x - K %*% (x - rowMeans(x)) / diag(K)
  expect_equal(predict(fit, x), expected)
  expect_equal(predict(fit, x[30:1, 3, drop = FALSE]), expected[, 3, drop = FALSE])
  expect_equal(predict(fit, t(x)), t(expected))
  expect_equal(unname(predict(fit, unname(x))), unname(expected))
  expect_refused(predict(fit, unname(x)[-1, ]), "30 variables")
  expect_refused(predict(fit), "newdata")
  expect_refused(predict(fit, x, desing = 1), "desing")
})

test_that("draws have the model's covariance, and set.seed governs them", {
  draws <- withr::with_seed(1, simulate(fit, 20000))
  expect_lt(max(abs(cor(t(draws)) - cov2cor(solve(as.matrix(precision(fit)))))), 0.04)
  for (draw in list(function() simulate(fit, 2), function() simulateGGM(5, 4)$data)) {
    expect_identical(withr::with_seed(2, draw()), withr::with_seed(2, draw()))
    expect_false(identical(draw(), draw()))
  }
  expect_identical(simulate(fit, seed = 3), simulate(fit, seed = 3))
})
