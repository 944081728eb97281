"""What talks to what: the endpoints that servers answer, the calls that clients make, and the links."""
