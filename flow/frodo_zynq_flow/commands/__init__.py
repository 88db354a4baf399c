"""The compiler's commands, in the form of `frodo_zynq.commands`."""
