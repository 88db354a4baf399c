"""Each public module here is the command of the same name.

Its docstring is the help text, and it defines two functions:

    def configure(parser: argparse.ArgumentParser) -> None
    def run(args: argparse.Namespace) -> int        # the exit status

Other packages of commands register under the entry point `frodo_zynq.commands`.
`--help` imports every module, so import anything heavy inside `run`.
A FrodoError or an OSError reaches the user as one line.
"""
