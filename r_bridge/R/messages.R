# Errors and warnings that arise in R, and pieces of their text.

stopInput <- function(...) {
  stop(errorCondition(paste0(...), class = c("pyggmInputError", "pyggmError")))
}

warn <- function(...) {
  warning(warningCondition(paste0(...), class = "pyggmWarning"))
}

listing <- function(labels) {
  if (!length(labels)) {
    return("none")
  }
  more <- if (length(labels) > 8) paste(" and", length(labels) - 8, "more")
  paste0(toString(encodeString(as.character(utils::head(labels, 8)), quote = '"')), more)
}

counted <- function(count, noun) {
  paste0(format(count, big.mark = ","), " ", noun, if (count != 1) "s")
}
