/* The matrix primitives, in terms of the chosen processor's inner loops. */
#include <string.h>

#include "frodo_sets.h"
#include "kernels.h"

enum {
    GROUP = 8,         /* entries that pack into whole bytes */
    CHUNK_ROWS = 16,   /* of B, unpacked at a time */
    CHUNK_COLUMNS = 64 /* of B', unpacked at a time */
};

struct copying_walk {
    struct fz_walk walk;
    fz_entry *rows;
};

static void copy_panel(struct fz_walk *walk, const struct fz_panel *panel, size_t row,
                       size_t column) {
    fz_entry *corner = ((struct copying_walk *)walk)->rows + (row - walk->first) * walk->n + column;
    for (size_t i = 0; i < panel->rows; i++)
        memcpy(corner + i * walk->n, panel->entries + i * panel->stride,
               panel->columns * sizeof(fz_entry));
}

void fz_generate_rows(const struct fz_cpu *cpu, fz_entry *rows, const uint8_t *seed_a, bool aes,
                      size_t n, size_t first, size_t count) {
    struct copying_walk copying = {.walk = {seed_a, n, first, first + count, copy_panel}};
    copying.rows = rows;
    (aes ? cpu->walk_aes : cpu->walk_shake)(&copying.walk);
}

void fz_sample(const struct fz_cpu *cpu, fz_entry *noise, const fz_entry *random, size_t count,
               enum fz_set set) {
    cpu->sample(noise, random, count, FZ_SET_NOISE[set]);
}

void fz_add_as(const struct fz_cpu *cpu, fz_entry *sum, const fz_entry *rows,
               const fz_entry *secret, size_t n, size_t count) {
    cpu->add_as(sum, &(struct fz_panel){rows, n, count, n}, secret, n);
}

void fz_add_sa(const struct fz_cpu *cpu, fz_entry *sum, const fz_entry *secret,
               const fz_entry *rows, size_t n, size_t first, size_t count) {
    cpu->add_sa(sum, n, &(struct fz_panel){secret + first, n, FZ_NBAR, count},
                &(struct fz_panel){rows, n, count, n});
}

void fz_add_packed_sb(const struct fz_cpu *cpu, fz_entry *sum, const struct fz_panel *secret,
                      const uint8_t *packed_b, unsigned log_q) {
    _Alignas(8) uint16_t b[CHUNK_ROWS * FZ_NBAR];
    struct fz_panel part = {NULL, secret->stride, secret->rows, CHUNK_ROWS};
    for (size_t row = 0; row < secret->columns; row += CHUNK_ROWS) {
        part.columns = fz_min(CHUNK_ROWS, secret->columns - row);
        fz_unpack(cpu, b, packed_b + fz_packed_bytes(row * FZ_NBAR, log_q), part.columns * FZ_NBAR,
                  log_q);
        part.entries = secret->entries + row;
        cpu->add_sb(sum, &part, b);
    }
}

void fz_add_sb(const struct fz_cpu *cpu, fz_entry *sum, const fz_entry *secret,
               const uint8_t *packed_b, size_t n, unsigned log_q) {
    fz_add_packed_sb(cpu, sum, &(struct fz_panel){secret, n, FZ_NBAR, n}, packed_b, log_q);
}

/* The shares are S + R and R. Each has its own buffer and its own sum, so that no store replaces
 * one with the other. */
FZ_OWN_FRAME void add_shares(const struct fz_cpu *cpu, uint16_t products[2][FZ_SQUARE],
                             const struct fz_panel *b, const fz_entry *secret, size_t n,
                             struct fz_shake *masks) {
    _Alignas(8) uint16_t shares[2][FZ_NBAR][CHUNK_COLUMNS];
    for (size_t row = 0; row < FZ_NBAR; row++) {
        fz_shake_squeeze(masks, shares[1][row], b->columns * sizeof(fz_entry));
        cpu->add(shares[0][row], secret + row * n, shares[1][row], b->columns);
    }
    for (size_t share = 0; share < 2; share++) {
        cpu->clear_registers();
        cpu->add_as(products[share], b, (const fz_entry *)&shares[share], CHUNK_COLUMNS);
    }
    fz_wipe(shares, sizeof shares);
}

void fz_subtract_bs(const struct fz_cpu *cpu, fz_entry *c, const uint8_t *packed_b,
                    const fz_entry *secret, size_t n, unsigned log_q, struct fz_shake *masks) {
    _Alignas(8) uint16_t b[FZ_NBAR][CHUNK_COLUMNS];
    uint16_t products[2][FZ_SQUARE] = {{0}};
    for (size_t column = 0; column < n; column += CHUNK_COLUMNS) {
        const struct fz_panel panel = {(const fz_entry *)&b, CHUNK_COLUMNS, FZ_NBAR,
                                       fz_min(CHUNK_COLUMNS, n - column)};
        for (size_t row = 0; row < FZ_NBAR; row++)
            fz_unpack(cpu, b[row], packed_b + fz_packed_bytes(row * n + column, log_q),
                      panel.columns, log_q);
        if (masks)
            add_shares(cpu, products, &panel, secret + column, n, masks);
        else
            cpu->add_as(products[0], &panel, secret + column, n);
    }
    for (size_t i = 0; i < FZ_SQUARE; i++)
        c[i] = (uint16_t)(fz_opaque((uint32_t)c[i] - products[0][i]) + products[1][i]);
    fz_wipe(products, sizeof products);
}

void fz_add(const struct fz_cpu *cpu, fz_entry *sum, const fz_entry *a, const fz_entry *b,
            size_t count) {
    cpu->add(sum, a, b, count);
}

void fz_add_fabric_order(const struct fz_cpu *cpu, fz_entry *sum, const fz_entry *product,
                         size_t n) {
    cpu->add_fabric_order(sum, product, n);
}

/* At 15 bits the last group goes through a buffer that has the spare byte which the loops need. */
void fz_pack(const struct fz_cpu *cpu, uint8_t *packed, const fz_entry *entries, size_t count,
             unsigned log_q) {
    if (log_q == 16 || count == 0) {
        cpu->pack(packed, entries, count, log_q);
        return;
    }
    uint8_t last[16];
    cpu->pack(packed, entries, count - GROUP, log_q);
    cpu->pack(last, entries + count - GROUP, GROUP, log_q);
    memcpy(packed + fz_packed_bytes(count - GROUP, log_q), last, sizeof last - 1);
}

void fz_unpack(const struct fz_cpu *cpu, fz_entry *entries, const uint8_t *packed, size_t count,
               unsigned log_q) {
    if (log_q == 16 || count == 0) {
        cpu->unpack(entries, packed, count, log_q);
        return;
    }
    uint8_t last[16];
    memcpy(last, packed + fz_packed_bytes(count - GROUP, log_q), sizeof last - 1);
    last[sizeof last - 1] = 0;
    cpu->unpack(entries, packed, count - GROUP, log_q);
    cpu->unpack(entries + count - GROUP, last, GROUP, log_q);
}

uint32_t fz_packed_difference(const struct fz_cpu *cpu, const uint8_t *packed,
                              const fz_entry *entries, size_t count, unsigned log_q) {
    enum { CHUNK = 192 };
    _Alignas(8) uint8_t ours[CHUNK * sizeof(fz_entry)];
    uint32_t difference = 0;
    for (size_t at = 0; at < count; at += CHUNK) {
        const size_t part = fz_min(CHUNK, count - at);
        cpu->pack(ours, entries + at, part, log_q);
        difference |=
            fz_difference(ours, packed + fz_packed_bytes(at, log_q), fz_packed_bytes(part, log_q));
    }
    fz_wipe(ours, sizeof ours);
    return difference;
}

void fz_add_encoded(fz_entry *c, const uint8_t *message, unsigned bits, unsigned log_q) {
    for (size_t row = 0; row < FZ_NBAR; row++) {
        uint32_t digits = 0;
        for (unsigned byte = 0; byte < bits; byte++)
            digits |= (uint32_t)*message++ << 8 * byte;
        for (size_t i = 0; i < FZ_NBAR; i++, digits >>= bits)
            *c++ += (uint16_t)((digits & ((1U << bits) - 1)) << (log_q - bits));
    }
}

void fz_decode(uint8_t *message, const fz_entry *c, unsigned bits, unsigned log_q) {
    const uint32_t half = 1U << (log_q - bits - 1);
    for (size_t row = 0; row < FZ_NBAR; row++) {
        uint32_t digits = 0;
        for (unsigned i = 0; i < FZ_NBAR; i++)
            digits |= ((*c++ + half) >> (log_q - bits) & ((1U << bits) - 1)) << bits * i;
        for (unsigned byte = 0; byte < bits; byte++)
            *message++ = (uint8_t)(digits >> 8 * byte);
    }
}
