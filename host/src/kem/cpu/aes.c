/* Rows of A from AES-128, by table. The key and the blocks are public, so look-ups leak nothing. */
#include <string.h>

#include "kernels.h"

enum {
    BLOCK_ENTRIES = 8,
    PANEL_ROWS = 2,
#ifdef FZ_HAS_M4
    PANEL_BLOCKS = FZ_AES_BATCH, /* A little slower, for less stack. */
#else
    PANEL_BLOCKS = PANEL_ROWS * FZ_AES_BATCH,
#endif
    PANEL_COLUMNS = PANEL_BLOCKS / PANEL_ROWS * BLOCK_ENTRIES,
    RUN_COLUMNS = 256 /* that share the high byte of their number */
};

/* The column that MixColumns makes of an S-box output in row 0. Other rows rotate it. */
#define DOUBLE(s) (((s) << 1 ^ ((s) >> 7) * 0x11BU))
#define COLUMN(s) (DOUBLE(s) * 0x01000001U ^ (s) * 0x01010100U)
#define COLUMNS(a, b, c, d, e, f, g, h)                                                            \
    COLUMN(a), COLUMN(b), COLUMN(c), COLUMN(d), COLUMN(e), COLUMN(f), COLUMN(g), COLUMN(h)

const uint32_t fz_aes_table[256] = {COLUMNS(0x63, 0x7C, 0x77, 0x7B, 0xF2, 0x6B, 0x6F, 0xC5),
                                    COLUMNS(0x30, 0x01, 0x67, 0x2B, 0xFE, 0xD7, 0xAB, 0x76),
                                    COLUMNS(0xCA, 0x82, 0xC9, 0x7D, 0xFA, 0x59, 0x47, 0xF0),
                                    COLUMNS(0xAD, 0xD4, 0xA2, 0xAF, 0x9C, 0xA4, 0x72, 0xC0),
                                    COLUMNS(0xB7, 0xFD, 0x93, 0x26, 0x36, 0x3F, 0xF7, 0xCC),
                                    COLUMNS(0x34, 0xA5, 0xE5, 0xF1, 0x71, 0xD8, 0x31, 0x15),
                                    COLUMNS(0x04, 0xC7, 0x23, 0xC3, 0x18, 0x96, 0x05, 0x9A),
                                    COLUMNS(0x07, 0x12, 0x80, 0xE2, 0xEB, 0x27, 0xB2, 0x75),
                                    COLUMNS(0x09, 0x83, 0x2C, 0x1A, 0x1B, 0x6E, 0x5A, 0xA0),
                                    COLUMNS(0x52, 0x3B, 0xD6, 0xB3, 0x29, 0xE3, 0x2F, 0x84),
                                    COLUMNS(0x53, 0xD1, 0x00, 0xED, 0x20, 0xFC, 0xB1, 0x5B),
                                    COLUMNS(0x6A, 0xCB, 0xBE, 0x39, 0x4A, 0x4C, 0x58, 0xCF),
                                    COLUMNS(0xD0, 0xEF, 0xAA, 0xFB, 0x43, 0x4D, 0x33, 0x85),
                                    COLUMNS(0x45, 0xF9, 0x02, 0x7F, 0x50, 0x3C, 0x9F, 0xA8),
                                    COLUMNS(0x51, 0xA3, 0x40, 0x8F, 0x92, 0x9D, 0x38, 0xF5),
                                    COLUMNS(0xBC, 0xB6, 0xDA, 0x21, 0x10, 0xFF, 0xF3, 0xD2),
                                    COLUMNS(0xCD, 0x0C, 0x13, 0xEC, 0x5F, 0x97, 0x44, 0x17),
                                    COLUMNS(0xC4, 0xA7, 0x7E, 0x3D, 0x64, 0x5D, 0x19, 0x73),
                                    COLUMNS(0x60, 0x81, 0x4F, 0xDC, 0x22, 0x2A, 0x90, 0x88),
                                    COLUMNS(0x46, 0xEE, 0xB8, 0x14, 0xDE, 0x5E, 0x0B, 0xDB),
                                    COLUMNS(0xE0, 0x32, 0x3A, 0x0A, 0x49, 0x06, 0x24, 0x5C),
                                    COLUMNS(0xC2, 0xD3, 0xAC, 0x62, 0x91, 0x95, 0xE4, 0x79),
                                    COLUMNS(0xE7, 0xC8, 0x37, 0x6D, 0x8D, 0xD5, 0x4E, 0xA9),
                                    COLUMNS(0x6C, 0x56, 0xF4, 0xEA, 0x65, 0x7A, 0xAE, 0x08),
                                    COLUMNS(0xBA, 0x78, 0x25, 0x2E, 0x1C, 0xA6, 0xB4, 0xC6),
                                    COLUMNS(0xE8, 0xDD, 0x74, 0x1F, 0x4B, 0xBD, 0x8B, 0x8A),
                                    COLUMNS(0x70, 0x3E, 0xB5, 0x66, 0x48, 0x03, 0xF6, 0x0E),
                                    COLUMNS(0x61, 0x35, 0x57, 0xB9, 0x86, 0xC1, 0x1D, 0x9E),
                                    COLUMNS(0xE1, 0xF8, 0x98, 0x11, 0x69, 0xD9, 0x8E, 0x94),
                                    COLUMNS(0x9B, 0x1E, 0x87, 0xE9, 0xCE, 0x55, 0x28, 0xDF),
                                    COLUMNS(0x8C, 0xA1, 0x89, 0x0D, 0xBF, 0xE6, 0x42, 0x68),
                                    COLUMNS(0x41, 0x99, 0x2D, 0x0F, 0xB0, 0x54, 0xBB, 0x16)};

FZ_INLINE uint32_t rotate(uint32_t word, unsigned bits) {
    return word << bits | word >> (-bits & 31);
}

/* What the byte in one row of a column adds to the next round's state. */
FZ_INLINE uint32_t mixed(uint32_t column, unsigned row) {
    return rotate(fz_aes_table[column >> 8 * row & 0xFF], 8 * row);
}

FZ_INLINE uint32_t substituted(uint32_t column, unsigned row) {
    return (fz_aes_table[column >> 8 * row & 0xFF] >> 8 & 0xFF) << 8 * row;
}

FZ_INLINE struct fz_aes_block middle_round(struct fz_aes_block in, const uint32_t *key) {
    struct fz_aes_block out;
    FZ_UNROLL
    for (unsigned c = 0; c < 4; c++)
        out.column[c] = key[c] ^ mixed(in.column[c], 0) ^ mixed(in.column[(c + 1) % 4], 1) ^
                        mixed(in.column[(c + 2) % 4], 2) ^ mixed(in.column[(c + 3) % 4], 3);
    return out;
}

FZ_INLINE struct fz_aes_block last_round(struct fz_aes_block in, const uint32_t *key) {
    struct fz_aes_block out;
    FZ_UNROLL
    for (unsigned c = 0; c < 4; c++)
        out.column[c] =
            key[c] ^ substituted(in.column[c], 0) ^ substituted(in.column[(c + 1) % 4], 1) ^
            substituted(in.column[(c + 2) % 4], 2) ^ substituted(in.column[(c + 3) % 4], 3);
    return out;
}

void fz_aes_expand_key(uint32_t *round_keys, const uint8_t *key) {
    uint32_t constant = 1;
    memcpy(round_keys, key, FZ_SEED_A_BYTES);
    for (size_t i = 4; i < FZ_AES_KEY_WORDS; i++) {
        uint32_t word = round_keys[i - 1];
        if (i % 4 == 0) {
            word = rotate(word, 24);
            word = constant ^ substituted(word, 0) ^ substituted(word, 1) ^ substituted(word, 2) ^
                   substituted(word, 3);
            constant = DOUBLE(constant);
        }
        round_keys[i] = round_keys[i - 4] ^ word;
    }
}

void fz_aes_finish(struct fz_aes_block *blocks, const uint32_t *round_keys) {
    for (size_t i = 0; i < FZ_AES_BATCH; i++) {
        struct fz_aes_block state = blocks[i];
        for (size_t round = 3; round < FZ_AES_ROUNDS; round++)
            state = middle_round(state, round_keys + 4 * round);
        blocks[i] = last_round(state, round_keys + FZ_AES_KEY_WORDS - 4);
    }
}

/* A block holds its row and column numbers in column 0 of the state. In the first round, the column
 * number's low byte reaches column 2 alone, and nothing else that varies does. So two rounds are
 * the sum of a part that depends on that byte, and a part that is steady for a run of blocks. */
struct runs {
    uint32_t column; /* column 2 after one round, without that byte's share */
    struct fz_aes_block steady[PANEL_ROWS];
};

FZ_INLINE struct fz_aes_block share_of_column_2(uint32_t column) {
    return (struct fz_aes_block){
        {mixed(column, 2), mixed(column, 1), mixed(column, 0), mixed(column, 3)}};
}

FZ_INLINE struct fz_aes_block sum(struct fz_aes_block a, struct fz_aes_block b) {
    FZ_UNROLL
    for (unsigned c = 0; c < 4; c++)
        a.column[c] = fz_opaque(a.column[c] ^ b.column[c]); /* vectorising this costs more */
    return a;
}

FZ_OWN_FRAME void start_runs(struct runs *runs, const uint32_t *keys, size_t row, size_t column) {
    for (size_t i = 0; i < PANEL_ROWS; i++) {
        const uint32_t counter = keys[0] ^ (uint32_t)((row + i) | column << 16);
        const struct fz_aes_block input = {{counter, keys[1], keys[2], keys[3]}};
        const struct fz_aes_block once = middle_round(input, keys + 4);
        runs->column = once.column[2] ^ mixed(counter, 2);
        runs->steady[i] = sum(middle_round(once, keys + 8), share_of_column_2(once.column[2]));
    }
}

/* Fills a panel, row by row, with its blocks as they are after two rounds. */
FZ_OWN_FRAME void start_blocks(struct fz_aes_block *blocks, const struct runs *runs, uint32_t key,
                               size_t column, size_t row_blocks) {
    for (size_t j = 0; j < row_blocks; j++, column += BLOCK_ENTRIES) {
        const struct fz_aes_block share =
            share_of_column_2(runs->column ^ mixed(key ^ (uint32_t)column << 16, 2));
        FZ_UNROLL
        for (size_t i = 0; i < PANEL_ROWS; i++)
            blocks[i * row_blocks + j] = sum(runs->steady[i], share);
    }
}

void fz_aes_walk(struct fz_walk *walk, fz_aes_finisher *finish) {
    uint32_t keys[FZ_AES_KEY_WORDS];
    struct runs runs;
    _Alignas(8) struct fz_aes_block blocks[PANEL_BLOCKS];
    struct fz_panel panel = {(const fz_entry *)blocks, 0, PANEL_ROWS, 0};
    fz_aes_expand_key(keys, walk->seed_a);
    for (size_t row = walk->first; row < walk->end; row += PANEL_ROWS) {
        for (size_t column = 0; column < walk->n; column += PANEL_COLUMNS) {
            /* The rows of a narrow last panel share one batch. */
            panel.stride = panel.columns = fz_min(PANEL_COLUMNS, walk->n - column);
            const size_t row_blocks = panel.columns / BLOCK_ENTRIES;
            if (column % RUN_COLUMNS == 0)
                start_runs(&runs, keys, row, column);
            start_blocks(blocks, &runs, keys[0], column, row_blocks);
            for (size_t done = 0; done < PANEL_ROWS * row_blocks; done += FZ_AES_BATCH)
                finish(blocks + done, keys);
            walk->visit(walk, &panel, row, column);
        }
    }
}
