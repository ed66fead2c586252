"""One HTML file that needs no network: a model's summary, and a search that draws any gene's neighbours."""

from pyggm.output.report.page import write_report

__all__ = ["write_report"]
