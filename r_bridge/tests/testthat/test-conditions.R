pythonFrames <- function() {
  reticulate::py_eval("len(__import__('traceback').extract_stack())") - 1L
}

test_that("errors are R conditions, in R's terms", {
  error <- expect_refused(fitGGM(x, patience = 0), "or NULL")
  expect_no_match(conditionMessage(error), "Traceback|py_last_error|pyggm\\.errors")
  expect_null(conditionCall(error))
  expect_refused(fitGGM(cor(t(x))), "use fitCovariance\\(S, n\\)")
  expect_error(fitGGM(x[, 1:6], matrix(1, 30, 30)), "ridge = 0.01", class = "pyggmNoEstimateError")
  expect_error(loadGGM(tempfile()), "No such file", class = "pyggmError")
})

test_that("a fit that stops short hands over its last iterate", {
  error <- expect_error(fitGGM(x, gamma = 0, max_iter = 1), "\\$model", class = "pyggmConvergenceError")
  expect_output(show(error$model), "NOT CONVERGED")
})

test_that("warnings are R warnings, every time, and leave the user's words alone", {
  x[2, ] <- 1
  rownames(x)[2] <- "None=True"
  for (time in 1:2) {
    expect_warning(model <- fitGGM(x), "'None=True'.*nodeTable", class = "pyggmWarning")
  }
  expect_identical(nodeTable(model)$excluded[1:2], c("", "constant"))
  expect_identical(nodeTable(model)$r_squared[2], NA_real_)
})

test_that("progress is shown by messages, which may be caught", {
  expect_match(capture_messages(fitGGM(x, progress = TRUE)), "Selecting", all = FALSE)
  expect_silent(fitGGM(x, progress = FALSE))
  expect_silent(suppressMessages(fitGGM(x, progress = TRUE)))
  expect_s3_class(tryCatch(fitGGM(x, progress = TRUE), message = identity), "message")
  expect_identical(pythonFrames(), 0L)
  expect_same_fit(fitGGM(x), fit)
})

test_that("R code never runs above Python's frames, where a jump out of it would corrupt Python", {
  frames <- list()
  count <- function(place) frames[[place]] <<- c(frames[[place]], pythonFrames())
  lars <- larsDriver()
  withr::defer(session$lars <- lars)
  session$lars <- function(...) {
    count("lars")
    lars(...)
  }
  suppressMessages(withCallingHandlers(
    model <- fitGGM(x, engine = "lars", progress = TRUE),
    message = function(message) count("message")
  ))
  expect_same_fit(model, fit)
  expect_mapequal(lapply(frames, max), list(lars = 0L, message = 0L))

  session$lars <- function(...) stop("lars failed")
  expect_error(fitGGM(x, engine = "lars"), "lars failed")
  expect_same_fit(fitGGM(x, engine = "native"), fit)
})

test_that("a call from a handler stops the one that it interrupts", {
  inner <- NULL
  again <- function(message) {
    inner <<- fitGGM(x)
    invokeRestart("muffleMessage")
  }
  expect_error(withCallingHandlers(fitGGM(x, progress = TRUE), message = again), "called pyggm again")
  expect_same_fit(inner, fit)
})

test_that("an interrupt stops the work, and the session goes on", {
  skip_on_os("windows")
  data <- simulateGGM(20000, 200, seed = 1)$data
  for (engine in c("native", "auto")) {
    bars <- 0
    interruptOnce <- function(message) {
      if ((bars <<- bars + 1) == 2) system(paste("(sleep 0.1; kill -INT", Sys.getpid(), ")"), wait = FALSE)
      invokeRestart("muffleMessage")
    }
    outcome <- tryCatch(
      withCallingHandlers(selectGraph(data, engine = engine, progress = TRUE), message = interruptOnce),
      interrupt = function(condition) "interrupted"
    )
    expect_identical(outcome, "interrupted")
    expect_identical(pythonFrames(), 0L)
    expect_same_fit(fitGGM(x), fit)
  }
})
