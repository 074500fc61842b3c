"""Spawns, confines and ends commands."""
