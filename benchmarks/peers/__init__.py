"""The systems that spamodds is measured against, one a file."""
