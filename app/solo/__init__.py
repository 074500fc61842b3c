"""A local development server and debugger for Agent Skills."""

__version__ = "0.1.0"
