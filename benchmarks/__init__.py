"""Benchmarks beside the peers, and the public data that they and the tests share."""
