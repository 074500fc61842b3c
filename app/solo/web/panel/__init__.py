"""The panel: Jinja fragments that the browser patches into one page."""
