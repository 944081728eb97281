"""What every other package shares: source text and spans, findings and errors."""
