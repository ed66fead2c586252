test_that("a formula regresses out what lm would", {
  formulas <- c(~1, ~batch, ~ 0 + batch + log(age), ~ batch * group, ~ group:age, ~ poly(age, 3) + I(age > 40))
  for (formula in formulas) {
    environment(formula) <- list2env(sheet)
    expect_same_fit(fitGGM(x, fit, formula), fitGGM(residualsOn(formula), fit), 1e-6)
  }
})

test_that("a design may be a matrix, a table or a vector, and its rows are matched by name", {
  expected <- fitGGM(residualsOn(~batch), fit)
  shuffled <- order(sheet$age)
  designs <- list(
    model.matrix(~batch, sheet)[shuffled, ], unname(model.matrix(~batch, sheet)), model.matrix(~ sheet$batch),
    sheet[shuffled, "batch", drop = FALSE], sheet$batch, as.character(sheet$batch),
    data.frame(batch = I(model.matrix(~batch, sheet))),
    setNames(sheet$batch, colnames(x))[shuffled], data.frame(batch = rep(sheet$batch, 2))[81:160, , drop = FALSE]
  )
  for (design in designs) expect_same_fit(fitGGM(x, fit, design), expected, 1e-6)
})

test_that("a missing covariate shifts no sample", {
  age <- replace(as.integer(sheet$age), 4, NA)
  batch <- replace(sheet$batch, 9, NA)
  expect_refused(fitGGM(x, design = ~ age * batch), "'s04', 's09'")
  expected <- fitGGM(x[, -c(4, 9)], fit, sheet[-c(4, 9), c("age", "batch")])
  expect_same_fit(fitGGM(x, fit, ~ age + batch, missing = "drop-samples"), expected)
})

test_that("a design that cannot be used is explained", {
  date <- as.Date("2020-01-01") + sheet$age
  short <- 1:5
  expect_refused(fitGGM(x, design = ~absent), "absent")
  expect_refused(fitGGM(x, design = y ~ date), "no left side")
  expect_refused(fitGGM(x, design = ~date), "as.numeric\\(\\) or factor")
  expect_refused(fitGGM(x, design = ~short), "5 rows")
  expect_refused(with(sheet, fitGGM(x, design = ~ group + (1 | age))), "random effects")
  expect_refused(with(sheet, fitGGM(x, design = ~ group + offset(age))), "offsets")
  expect_refused(fitGGM(x, model.matrix(~batch, sheet)), "design =")
  expect_refused(fitGGM(x, design = sheet[-1, ]), "'s01'")
})

test_that("new samples get the training samples' levels and bases", {
  degree <- 2
  model <- with(sheet, fitGGM(x, design = ~ poly(age, degree) + batch * group))
  whole <- with(sheet, predict(model, x, ~ poly(age, degree) + batch * group))
  K <- as.matrix(precision(model))
  expect_equal(whole, x - K %*% residualsOn(~ poly(age, 2) + batch * group) / diag(K))
  some <- c(70, 3, 25)
  expect_equal(predict(model, x[, some], droplevels(sheet[sort(some), ])), whole[, some])
  expect_refused(predict(model, x), "Pass design")

  reopened <- loadGGM(saveGGM(model, withr::local_tempfile()))
  expect_refused(with(sheet, predict(reopened, x, ~ poly(age, degree) + batch * group)), "depend on the samples")
})

test_that("a model does not carry off the environment of its formula", {
  model <- local({
    unrelated <- numeric(1e6)
    batch <- sheet$batch
    fitGGM(x, design = ~batch)
  })
  expect_lt(length(serialize(model, NULL)), 1e5)
})
