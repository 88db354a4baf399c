"""C++ to LLVM IR, with each HLS pragma turned into a call that the interpreter can see.

As calls, the pragmas have their names, macros and constant expressions resolved by clang.
"""

import json
import re
from collections.abc import Sequence
from pathlib import Path

from frodo_zynq_flow import tools
from frodo_zynq_flow.lower.refusal import WRITE_A_STEP, Refusal, Unsupported

INCLUDE = Path(__file__).with_name("include")

_PRAGMA = re.compile(r"^[ \t]*#[ \t]*pragma[ \t]+HLS\b((?:.*\\\n)*.*)$", re.MULTILINE | re.I)
_OPTION_START = re.compile(r"\s+(?=\w+\s*=(?!=))")
_COMMENT = re.compile(r"//.*|/\*.*?\*/")
_SIZES = "&({variable}), sizeof({variable})"

# A pragma's name, the form of its options (sorted, flags first), and the call that replaces it.
_RULES = [
    ("dataflow", "(disable_start_propagation)?", "__hls_dataflow();"),
    ("interface", "(mode=)?ap_ctrl_none port", ""),
    ("interface", "(mode=)?axis port", "__hls_axis({port});"),
    ("stream", "depth variable", f"__hls_depth({_SIZES}, ({{depth}}));"),
    ("pipeline", "ii style=flp", "__hls_pipeline({ii});"),
    ("latency", "max( min)?", "__hls_latency({max});"),
    ("reset", "variable", f"__hls_reset({_SIZES});"),
    (
        "bind_storage",
        "impl=(bram|lutram)( latency)? type=ram_s2p variable",
        "__hls_bind({variable}, __hls_{impl}, ({latency}));",
    ),
    ("bind_storage", "impl=(srl|lutram) type=fifo variable", ""),
    (
        "array_partition",
        "(complete( dim)?|(dim )?type=complete) variable",
        "__hls_partition(&({variable}), ({dim}));",
    ),
    (
        "dependence",
        "(inter( raw)? true|dependent=true( direction=raw)?) distance( type=inter)? variable",
        "__hls_distance(&({variable}), ({distance}));",
    ),
    (
        "dependence",
        "(false inter|dependent=false type=inter) variable",
        "__hls_distance(&({variable}), 0);",
    ),
    ("bind_op", "impl=fabric( latency)? op=mul variable", "__hls_fabric_multiply();"),
    ("bind_op", r"impl=\w+( latency)? op=\w+ variable", ""),
    ("inline", "(off|recursive)?", ""),
    ("unroll", "", ""),
    ("aggregate", "(compact=bit )?variable", ""),
    ("disaggregate", "variable", ""),
    ("expression_balance", "(off)?", ""),
]
_ADVICE = {
    "pipeline": WRITE_A_STEP,
    "loop_tripcount": WRITE_A_STEP,
    "unroll": "every loop is unrolled in full, so leave out the options",
}
_EXPRESSIONS = {"variable", "port", "depth", "ii", "min", "max", "dim", "distance", "latency"}
_DEFAULTS = {"dim": "1", "latency": "1"}


def compile_to_llvm(source: Path, include_dirs: Sequence[Path]) -> str:
    clang = [str(tools.program("clang++-19", "clang-19")), "-std=c++14", "-D__SYNTHESIS__"]
    includes = [f"-I{folder}" for folder in (INCLUDE, *include_dirs)]
    whole = _run([*clang, *includes, "-E", "-frewrite-includes", str(source)])
    flags = ["-include", str(INCLUDE / "hls_pragmas.h"), "-Werror=unknown-pragmas"]
    flags += ["-O0", "-g", "-fno-exceptions", "-fno-threadsafe-statics", "-fno-discard-value-names"]
    flags += ["-fdebug-compilation-dir=."]
    return _run(
        [*clang, *includes, *flags, "-S", "-emit-llvm", "-o-", "-xc++", "-"],
        _PRAGMA.sub(_replace_pragma, whole),
    )


def _run(command: Sequence[str], text: str = "") -> str:
    result = tools.attempt(command, input=text)
    if result.returncode:
        first_error = re.search(r"^.*error: ", result.stderr, re.MULTILINE)
        raise Refusal(result.stderr[first_error.start() if first_error else 0 :].strip())
    return result.stdout


def _replace_pragma(pragma: re.Match[str]) -> str:
    text = _COMMENT.sub("", pragma[1].replace("\\\n", " ")).strip()
    try:
        call = _call_for(text)
    except Unsupported:
        # Left to clang, which knows the line, and whether an #if has switched it off.
        name = text.lower().partition(" ")[0]
        advice = _ADVICE.get(name, "docs/open-flow.md lists the pragmas and their options")
        call = "#error " + json.dumps(f"this pragma is not translated: HLS {text}. Hint: {advice}")
    return call + "\n" * pragma[0].count("\n")


def _call_for(pragma: str) -> str:
    head, *assignments = _OPTION_START.split(pragma)
    name, *flags = head.lower().split() or [""]
    options = {}
    for assignment in assignments:
        key, _, value = (part.strip() for part in assignment.partition("="))
        while trailing := re.fullmatch(r"(.*[\w)\]])\s+([A-Za-z_]+)", value):
            value = trailing[1]
            flags.append(trailing[2].lower())
        options[key.lower()] = value if key.lower() in _EXPRESSIONS else value.lower()
    keys = [key if key in _EXPRESSIONS else f"{key}={options[key]}" for key in sorted(options)]
    form = " ".join(sorted(flags) + keys)
    for rule, pattern, call in _RULES:
        if rule == name and re.fullmatch(pattern, form):
            return call.format(**_DEFAULTS | options)
    raise Unsupported
