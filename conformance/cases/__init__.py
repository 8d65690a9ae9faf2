"""What a case is: an input, its answer, and the ways to build, change and keep one."""
