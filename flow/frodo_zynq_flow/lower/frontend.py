"""C++ to LLVM IR, with each HLS pragma turned into a call that the interpreter can see.

As calls, the pragmas have their names, macros and constant expressions resolved by clang.
"""

import json
import re
from collections.abc import Sequence
from pathlib import Path

from frodo_zynq_flow.lower.refusal import Refusal, Unsupported
from frodo_zynq_setup import tools

INCLUDE = Path(__file__).with_name("include")

_PRAGMA = re.compile(r"^[ \t]*#[ \t]*pragma[ \t]+HLS\b((?:.*\\\n)*.*)$", re.MULTILINE | re.I)
_OPTION_START = re.compile(r"\s+(?=\w+\s*=(?!=))")
_COMMENT = re.compile(r"//.*|/\*.*?\*/")
_PORT_TYPE = "the DMA needs 64 bits and TLAST: a port is an hls::stream<ap_axiu<64, 0, 0, 0>> &"
_SIZES = "&({variable}), sizeof({variable})"

# A pragma's name, the form of its options (sorted, flags first), and the call that replaces it.
_RULES = [
    ("dataflow", "(disable_start_propagation)?", "__hls_dataflow();"),
    ("interface", "(mode=)?ap_ctrl_none port", ""),
    (
        "interface",
        r"(axis )?(both |off )?(register )?(depth )?(?(1)|mode=axis )port( register_mode=\w+)?",
        f'static_assert(__hls_is_port<decltype({{port}})>, "{_PORT_TYPE}"); __hls_port(&{{port}});',
    ),
    ("stream", "depth (type=fifo )?variable", f"__hls_depth({_SIZES}, ({{depth}}));"),
    ("stream", "(type=fifo )?variable", ""),
    ("pipeline", "off", ""),
    ("pipeline", "(ii )?style=flp", "__hls_flushable(__hls_count<({ii})>::value);"),
    (
        "pipeline",
        r"(enable_flush ?)?(rewind ?)?(ii ?)?(style=(stp|frp))?",
        "__hls_pipeline(__hls_count<({ii})>::value);",
    ),
    ("unroll", "", "__hls_unroll(0);"),
    ("unroll", "(skip_exit_check )?factor", "__hls_unroll(__hls_count<({factor})>::value);"),
    ("unroll", "off(=true)?", ""),
    ("latency", "max( min)?", "__hls_latency({max});"),
    ("reset", "variable", f"__hls_reset({_SIZES});"),
    (
        "bind_storage",
        "impl=(bram|lutram)( latency)? type=ram_(1p|2p|s2p|t2p) variable",
        "__hls_bind({variable}, __hls_{impl}, ({latency}));",
    ),
    (
        "bind_storage",
        "impl=bram( latency)? type=rom_np variable",
        "__hls_rom(&({variable}), sizeof({variable}), ({latency}));",
    ),
    ("bind_storage", "impl=(srl|lutram) type=fifo variable", ""),
    (
        "array_partition",
        "(complete )?(dim )?(type=complete )?variable",
        "__hls_partition(&({variable}), ({dim}), __hls_complete, 1);",
    ),
    *(
        (
            "array_partition",
            f"({kind} (dim )?factor|(dim )?factor type={kind}) variable",
            f"__hls_partition(&({{variable}}), ({{dim}}), __hls_{kind}, ({{factor}}));",
        )
        for kind in ("cyclic", "block")
    ),
    (
        "dependence",
        "(inter( raw)? true|dependent=true( direction=raw)?) distance( type=inter)? variable",
        "__hls_distance(&({variable}), ({distance}));",
    ),
    (
        "dependence",
        "(false inter|dependent=false type=inter|false type=inter) variable",
        "__hls_distance(&({variable}), 0);",
    ),
    ("dependence", "(false intra|dependent=false type=intra|false type=intra) variable", ""),
    ("bind_op", "impl=fabric( latency)? op=mul variable", "__hls_fabric_multiply();"),
    ("bind_op", r"impl=\w+( latency)? op=\w+ variable", ""),
    ("inline", "(off|recursive)?", ""),
    ("aggregate", "(compact=bit )?variable", ""),
    ("disaggregate", "variable", ""),
    ("expression_balance", "(off)?", ""),
    ("loop_flatten", "(off)?", ""),
    ("loop_tripcount", ".*", ""),
]
_ADVICE = {
    "interface": "a kernel has `axis` ports, and `ap_ctrl_none port=return` in place of registers",
}
_EXPRESSIONS = {
    "variable",
    "port",
    "depth",
    "ii",
    "min",
    "max",
    "dim",
    "distance",
    "latency",
    "factor",
}
_DEFAULTS = {"dim": "1", "latency": "1", "ii": "1"}


def compile_to_llvm(source: Path, include_dirs: Sequence[Path]) -> str:
    clang = [str(tools.program("clang++-19", "clang-19")), "-std=c++14"]
    clang += ["-D__SYNTHESIS__", "-DNDEBUG"]
    includes = [f"-I{folder}" for folder in (INCLUDE, *include_dirs)]
    includes += ["-include", str(INCLUDE / "hls_pragmas.h")]
    whole = _run([*clang, *includes, "-E", "-frewrite-includes", "-xc++", str(source)])
    flags = ["-Werror=unknown-pragmas"]
    flags += ["-O0", "-g", "-fno-exceptions", "-fno-threadsafe-statics", "-fno-discard-value-names"]
    flags += ["-fdebug-compilation-dir=."]
    return _run(
        [*clang, *flags, "-S", "-emit-llvm", "-o-", "-xc++", "-"],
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
        advice = _ADVICE.get(name, "docs/kernels.md lists the pragmas and their options")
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
