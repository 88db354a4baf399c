"""A block RAM as Verilog, in tiles of the two shapes that the check of a bitstream knows.

Given the whole array, Yosys would choose among a dozen modes, and some would be refused.
"""

from collections.abc import Sequence

from frodo_zynq_flow.lower.logic import Bits, number

_NARROW, _WIDE = (1024, 18), (512, 36)


def rom(name: str, words: Sequence[Bits]) -> list[str]:
    width = len(words[0])
    contents = " ".join(
        f"{name}[{at}] = {width}'h{number(word):x};" for at, word in enumerate(words)
    )
    return [
        f'(* ram_style = "block" *) reg [{width - 1}:0] {name} [0:{len(words) - 1}];',
        f"initial begin {contents} end",
    ]


def block_ram(name: str, words: int, width: int) -> list[str]:
    """Drives `name`_read_data, a cycle after `name`_reads."""
    depth, bits = _WIDE if words <= _WIDE[0] and width > _NARROW[1] else _NARROW
    rows, columns = -(-words // depth), -(-width // bits)
    # Yosys drops bits that are constant, so the spare ones repeat another.
    spare = f"{{{columns * bits - width}{{{name}_write_data[0]}}}}, " if width % bits else ""
    lines = [
        f"wire [{columns * bits - 1}:0] {name}_in = {{{spare}{name}_write_data}};",
        f"wire [{columns * bits - 1}:0] {name}_out [0:{rows - 1}];",
    ]
    place = depth.bit_length() - 1
    low = f"[{place - 1}:0]" if rows > 1 else ""
    high = f"[{(words - 1).bit_length() - 1}:{place}]"
    size = min(words, depth)
    for row in range(rows):
        writes = f"{name}_writes" + (f" && {name}_write_address{high} == {row}" if rows > 1 else "")
        for column in range(columns):
            tile, part = f"{name}_{row}_{column}", f"[{column * bits} +: {bits}]"
            lines += [
                f'(* ram_style = "block" *) reg [{bits - 1}:0] {tile} [0:{size - 1}];',
                f"reg [{bits - 1}:0] {tile}_word;",
                f"integer {tile}_i;",
                f"initial for ({tile}_i = 0; {tile}_i < {size}; {tile}_i = {tile}_i + 1)",
                f"  {tile}[{tile}_i] = {bits}'h0;",
                "always @(posedge ap_clk) begin",
                f"  if (first_done && {writes})",
                f"    {tile}[{name}_write_address{low}] <= {name}_in{part};",
                f"  if ({name}_reads) {tile}_word <= {tile}[{name}_read_address{low}];",
                "end",
                f"assign {name}_out[{row}]{part} = {tile}_word;",
            ]
    if rows > 1:
        lines += [
            f"reg [{(rows - 1).bit_length() - 1}:0] {name}_row;",
            f"always @(posedge ap_clk) if ({name}_reads) {name}_row <= {name}_read_address{high};",
        ]
    row_read = f"{name}_row" if rows > 1 else "0"
    return [*lines, f"assign {name}_read_data = {name}_out[{row_read}][{width - 1}:0];"]
