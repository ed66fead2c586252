"""pyggm in other ecosystems' terms. Each module imports its own library, so none is imported here."""
