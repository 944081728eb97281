"""One module for each config section: a project and a rule give findings. Rules never print."""
