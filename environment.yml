# The full environment: both selection engines, the R package, and the peers that tests and benchmarks run.
name: pyggm
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pip
  - numba
  - pandas
  - scipy
  - rpy2
  - scikit-sparse=0.5
  - r-base=4.5
  - r-lars
  # The R package, its tests and its vignette
  - r-reticulate>=1.41
  - r-rcpptoml
  - r-matrix
  - r-igraph
  - r-testthat
  - r-withr
  - r-callr
  - r-knitr
  - r-rmarkdown
  - pandoc
  # Peers
  - r-glasso
  - r-huge
  - r-genenet
