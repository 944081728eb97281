"""The one model of a contract, and the comparison of two of them."""
