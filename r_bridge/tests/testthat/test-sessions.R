test_that("a model survives saveRDS, and Python starts only when it must", {
  model <- with(sheet, fitGGM(x, design = ~ batch + poly(age, 2)))
  path <- withr::local_tempfile()
  saveRDS(model, path)
  later <- inNewSession(path, x, sheet, task = function(path, x, sheet) {
    library(pyggm)
    model <- readRDS(path)
    read <- list(precision(model), edgeTable(model), BIC(model), utils::capture.output(summary(model)))
    started <- reticulate::py_available()
    set.seed(1)
    list(
      read = read, started = started, draws = simulate(model), predicted = predict(model, x, sheet),
      edges = edgeSignificance(model, x), source = reticulate::import("pyggm")$`__file__`
    )
  })
  expect_false(later$started)
  expect_identical(later$read, list(precision(model), edgeTable(model), BIC(model), capture.output(summary(model))))
  expect_identical(later$draws, withr::with_seed(1, simulate(model)))
  expect_identical(later$predicted, predict(model, x, sheet))
  expect_identical(later$edges, edgeSignificance(model, x))
  carried <- system.file("python/pyggm/__init__.py", package = "pyggm")
  expect_identical(normalizePath(later$source), normalizePath(carried))
})

test_that("Python's own interface works on an R matrix, and models pass between the languages", {
  pyggm <- reticulate::import("pyggm", convert = FALSE)
  model <- pyggm$fit(x, variables = "rows", names = rownames(x), engine = "native")
  expect_equal(reticulate::py_to_r(model$precision$toarray()), unname(as.matrix(precision(fit))))

  path <- withr::local_tempfile()
  model$save(path)
  expect_same_fit(loadGGM(path), fit)
  expect_equal(predict(loadGGM(path), x), predict(fit, x))
  expect_equal(reticulate::py_to_r(pyggm$load(saveGGM(fit, path))$score(t(x))), mean(scoreSamples(fit, x)))
})

test_that("a saved file has no covariates, which come again from the sample data", {
  skip_if_not_installed("SummarizedExperiment")
  experiment <- SummarizedExperiment::SummarizedExperiment(list(values = x), colData = sheet)
  model <- fitGGM(experiment, design = ~ batch + age)
  loaded <- loadGGM(saveGGM(model, withr::local_tempfile()))
  expect_refused(edgeSignificance(loaded, x), "fitted with a design")
  expect_equal(edgeSignificance(loaded, experiment), edgeSignificance(model, x))
  expect_equal(edgeSignificance(loaded, x, sheet), edgeSignificance(model, x))
})

test_that("the libraries are declared to reticulate, and pyggm is not among them", {
  packages <- reticulate::py_require()$packages
  expect_match(packages, "^numba", all = FALSE)
  expect_no_match(packages, "pyggm")
})

test_that("a broken Python is explained", {
  attempt <- function() tryCatch(pyggm::simulateGGM(5, 5), pyggmSetupError = conditionMessage)
  absent <- inNewSession(attempt, env = c(RETICULATE_PYTHON = file.path(tempdir(), "no-python")))
  expect_match(absent, "no-python.*does not exist.*Restart R.*RETICULATE_PYTHON")

  environment <- withr::local_tempdir()
  system2(reticulate::py_exe(), c("-m venv --without-pip", shQuote(environment)))
  python <- reticulate::virtualenv_python(environment)
  bare <- inNewSession(attempt, env = c(RETICULATE_PYTHON = python, PYTHONPATH = ""))
  expect_match(bare, "No module named.*-m pip install .*numba")
})
