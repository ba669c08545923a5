"""The protocols that mail servers speak to a filter. Pipe mode imports this before any numeric library."""
