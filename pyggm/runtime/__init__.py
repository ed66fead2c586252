"""Plumbing shared by every layer: compilation, threads, progress and optional libraries."""
