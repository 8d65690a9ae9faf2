"""Which conventions or mistakes give a number that somebody reported."""
