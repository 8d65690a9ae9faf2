"""What deviations are made of: steps that can go wrong, and ways to wrap a protocol's own."""
