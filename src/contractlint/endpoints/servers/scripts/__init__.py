"""What the servers of TypeScript and JavaScript share.

paths         route patterns, and the strings that code gives for them
options       the entries of an options object
frameworks    the base of the frameworks that register handlers on routers
handlers      the `Exchange` of a route, which the modules below work out
stated        what a route's options and types say
visits        runs a handler on stand-ins for its arguments
methods       which code runs for which method
requests      what a handler takes of the query and the body
keys          those that it reads one by one
schemas       the schemas that it parses them with
refusals      what it insists on
responses     what it answers with
forwarding    what it passes on to another server
files         routes that are files
"""
