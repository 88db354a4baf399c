"""The last eight rounds of AES-128, by one table. Its key and its input are public."""

from thumb import Block, Word

FIRST_ROUND, ROUNDS = 3, 10
BATCH_BYTES = 8 * 16
BLOCK, END = "[sp]", "[sp, #4]"


def one_round(code: Block, state: list[Word], number: int) -> list[Word]:
    """Looks up two columns at a time, which is as many as there are registers for."""
    load = f"ldr{'b' if number == ROUNDS else ''}.w {{0}}, [r2, {{1}}, lsl #2]"
    sums = [Word(f"[r1, #{16 * number + 4 * column}]") for column in range(4)]
    for columns in (0, 1), (2, 3):
        cells = [(column, row) for column in columns for row in range(4)]
        indices = [code.compute(f"ubfx {{0}}, {{1}}, #{8 * r}, #8", state[c]) for c, r in cells]
        entries = [code.compute(load, index) for index in indices]
        for (column, row), entry in zip(cells, entries, strict=True):
            text = "eor.w {0}, {1}, {2}" + (f", ror #{32 - 8 * row}" if row else "")
            sums[column - row] = code.compute(text, sums[column - row], entry)
    return sums


def finish() -> list[str]:
    """Takes the blocks at r0 through these rounds, with the keys at r1 and the table at r2."""
    code = Block("r1", "r2")
    block = Word(BLOCK)
    state = [code.compute(f"ldr.w {{0}}, [{{1}}, #{4 * c}]", block) for c in range(4)]
    for number in range(FIRST_ROUND, ROUNDS):
        state = one_round(code, state, number)
    code.do("add.w r2, r2, #1")  # The second byte of an entry is the S-box's.
    state = one_round(code, state, ROUNDS)
    code.do("sub.w r2, r2, #1")
    following = code.compute("add.w {0}, {1}, #16", Word(BLOCK))
    code.do("cmp.w {1}, {2}", following, Word(END))
    code.store(following, BLOCK)
    for column, word in enumerate(state):
        code.do(f"str.w {{1}}, [{{2}}, #{4 * column - 16}]", word, following)
    start = [f"add.w r3, r0, #{BATCH_BYTES}", "push.w {r0, r3}"]
    return [*start, "0:", *code.lines(), "bne.w 0b", "add.w sp, sp, #8"]
