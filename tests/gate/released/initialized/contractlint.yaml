# Written by `contractlint init`. Read it once, and delete what is no contract of yours.
# `contractlint check` runs it; `contractlint baseline` accepts today's findings, so that only new ones fail.

# Declarations that must agree. The other keys accept differences that looked deliberate;
# remove one to see what it hides.
contracts:
  channel:  # Channel and Channel have the same name and 4 of 4 values in common
    declarations:
      - api/ticket.py#Channel
      - web/ticket.ts#Channel
  ticket:  # Ticket and Ticket have the same name and 5 of 5 fields in common
    declarations:
      - api/ticket.py#Ticket
      - web/ticket.ts#Ticket

# No import cycles.
cycles:
  no-file-cycles: {level: file}
