#!/bin/sh
# Bioconductor, the public microarray data and a browser, for tests and benchmarks. Without them, tests skip.
set -eu
wanted="r-base-core r-bioc-all r-bioc-biobase r-bioc-bladderbatch r-bioc-edger r-bioc-graph r-bioc-limma
r-bioc-multtest r-bioc-singlecellexperiment r-bioc-summarizedexperiment chromium chromium-driver"

if ! command -v apt-get >/dev/null; then
    echo "No apt-get here: tests that need Bioconductor or Chromium will be skipped unless you have them." >&2
    exit
fi

missing=
for package in $wanted; do
    dpkg-query --show --showformat='${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing="$missing $package"
done
[ -n "$missing" ] || exit 0

if [ "$(id -u)" = 0 ]; then as_root=; elif [ -t 0 ]; then as_root=sudo; else as_root="sudo -n"; fi
echo "Installing for the tests:$missing" >&2
$as_root apt-get update -qq &&
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $missing >/dev/null ||
    echo "Could not install them, so the tests that need them will be skipped." >&2
