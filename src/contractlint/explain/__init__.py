"""What each code means, with examples that the tests run."""
