"""What every other package shares: source text and spans, findings and errors.

`source`, `findings` and `errors` hold those types, and `causes` joins the findings that have one cause.
`budget`, `recursion` and `expressions` bound work that may never end, and `progress` tells how far it is.
`words` has the phrases that many messages share.
"""
