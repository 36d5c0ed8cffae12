"""Runs each kind of export in another tool, for tools/try-exports."""
