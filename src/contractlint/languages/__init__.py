"""Source languages: for each one its parser, outline, resolver, import scanner and lowering."""
