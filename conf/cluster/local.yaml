# Run on this machine.
executor: none
