"""The version, for the package and for its build."""

VERSION = "0.1.0"
