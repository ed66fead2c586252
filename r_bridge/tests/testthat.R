library(testthat)
library(pyggm)

# In continuous integration everything is installed, so a skip is a failure.
results <- as.data.frame(test_check("pyggm"))
if (nzchar(Sys.getenv("CI")) && any(results$skipped)) stop("Tests were skipped.")
