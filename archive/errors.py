class ArchiveError(Exception):
    """The home folder cannot be used as it is. The message says why, and what to do."""
