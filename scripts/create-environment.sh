#!/bin/sh
# Create the environment in the folder given: from environment.yml if a conda tool is there, else a venv.
set -eu
case $1 in /*) prefix=$1 ;; *) prefix=$PWD/$1 ;; esac

for tool in micromamba mamba conda; do
    command -v "$tool" >/dev/null || continue
    if [ -d "$prefix/conda-meta" ]; then action=update; else action=create; fi
    CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true "$tool" env "$action" --quiet --prefix "$prefix" --file environment.yml
    exit
done

python3 -m venv "$prefix"
cat >&2 <<MESSAGE
Found no micromamba, mamba or conda, so this is a plain venv. Switched off: the lars engine (the native one
selects the same graph), method="lasso", SuiteSparse's ordering, the R package, and the tests that need them.
MESSAGE
