# Starting Python, and calling it. This is the only file that touches reticulate.

session <- new.env(parent = emptyenv())

.onLoad <- function(libname, pkgname) {
  session$home <- system.file("python", package = pkgname)
  project <- RcppTOML::parseTOML(file.path(session$home, "pyproject.toml"))$project
  # pyggm itself is carried, and never asked of a registry.
  session$requirements <- project$dependencies
  session$versions <- project$`requires-python`
  reticulate::py_require(session$requirements, python_version = session$versions)
  if (reticulate::py_available()) exposeSource() else setHook("reticulate.onPyInit", exposeSource)
}

exposeSource <- function() {
  reticulate::import("sys", convert = FALSE)$path$insert(0L, session$home)
}

bridge <- function() {
  if (is.null(session$bridge)) {
    session$bridge <- tryCatch(startBridge(), error = function(error) {
      stopSetup(strsplit(trimws(conditionMessage(error)), "\n")[[1]][1])
    })
  }
  session$bridge
}

startBridge <- function() {
  if (!reticulate::py_available()) preferEquippedPython()
  reticulate::py_config()
  version <- reticulate::py_version()
  if (version < sub(">=", "", session$versions, fixed = TRUE)) stop("this is Python ", version)
  reticulate::import("pyggm.interop.r_session")
}

# Where Python's pyggm is installed, all that it needs is too, and nothing has to be downloaded.
# Any choice of the user's outranks this one.
preferEquippedPython <- function() {
  python <- Sys.which("python3")
  if (nzchar(Sys.getenv("RETICULATE_PYTHON")) || !nzchar(python)) {
    return()
  }
  probe <- shQuote("import importlib.metadata as m; m.version('pyggm-sparse')")
  if (system2(python, c("-c", probe), stdout = FALSE, stderr = FALSE) == 0) {
    reticulate::use_python(python, required = FALSE)
  }
}

stopSetup <- function(cause) {
  python <- if (reticulate::py_available()) reticulate::py_exe() else "/path/to/python"
  requirements <- paste0('"', session$requirements, '"', collapse = " ")
  stop(errorCondition(class = c("pyggmSetupError", "pyggmError"), paste0(
    "pyggm has no working Python: ", cause, "\n",
    "Restart R, and then do one of these before anything starts Python.\n",
    "* Let reticulate download a Python and its libraries, which needs the internet once:\n",
    '    Sys.setenv(RETICULATE_PYTHON = "managed")\n',
    "* Choose a Python of your own (", session$versions, "):\n",
    '    Sys.setenv(RETICULATE_PYTHON = "', python, '")\n',
    "  having installed the libraries in it, from a terminal:\n",
    "    ", shQuote(python), " -m pip install ", requirements
  )))
}

# The file that Python's own R workers run, evaluated in this session.
larsDriver <- function() {
  if (is.null(session$lars) && requireNamespace("lars", quietly = TRUE)) {
    session$lars <- source(bridge()$LARS_DRIVER, local = new.env(parent = baseenv()))$value
  }
  session$lars
}

# Python works on a thread of its own, and is never handed an R function: see pyggm/interop/r_session.py.
serve <- function(name, arguments) {
  force(arguments)
  lars <- larsDriver()
  python <- bridge()
  # reticulate drops an interrupt that comes while it wraps a Python object, so all wrapping is done here.
  suspendInterrupts({
    call <- python$Call(name, arguments)
    close <- call$close
    on.exit(suspendInterrupts(close()))
    nextRequest <- call$next_request
    answer <- call$answer
    call$start(!is.null(lars), interactive() || isatty(stderr()))
  })
  repeat {
    request <- nextRequest()
    if (!is.null(request$outcome)) {
      return(request$outcome)
    }
    if (!is.null(request$message)) message(request$message, appendLF = FALSE)
    if (!is.null(request$lars)) answer(array(do.call(lars, request$lars)))
  }
}

# Runs a function of pyggm/interop/r_functions.py. Its warnings and errors are signalled from R.
callPython <- function(name, arguments) {
  outcome <- serve(name, arguments)
  for (text in outcome$warnings) warn(text)
  error <- outcome$error
  if (is.null(error)) {
    return(fromPython(outcome$value))
  }
  if (error$kind == "SetupError") stopSetup(error$message)
  class <- unique(c(paste0("pyggm", error$kind), "pyggmError"))
  stop(errorCondition(error$message, model = fromPython(error$model), class = class))
}
