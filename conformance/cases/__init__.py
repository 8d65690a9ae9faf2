"""What a case is: a question, its answer, and the ways to build, change and keep one."""
