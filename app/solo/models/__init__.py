"""Calls to model providers, and recordings of them."""
