"""From containers and files to one checked, standardised, named matrix."""
