"""Tables as files that people open and edit: exporting ours, and reading theirs."""
