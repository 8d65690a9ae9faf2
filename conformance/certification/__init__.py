"""One whole run, the certificate that records it, and the baseline that it is held to."""
