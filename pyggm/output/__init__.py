"""A model as tables, graph formats, plots and a report. Each module is imported only where it is used."""
