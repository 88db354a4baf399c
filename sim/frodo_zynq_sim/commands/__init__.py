"""The simulators' commands, in the form of `frodo_zynq.commands`."""
