"""An evaluation as text for the terminal, or as one self-contained HTML page."""
