"""What the tests share: the harness that runs the program, fixtures, scenes and readers of its output."""
