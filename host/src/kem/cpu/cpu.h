/* FrodoKEM's primitives on the CPU. None allocates, fails or keeps state of its own, and none lets
 * anything but a size or seedA steer a branch or an address.
 *
 * Matrices are row-major. Arithmetic is mod 2^16: packing and decoding drop the bits above q.
 * A "secret" is S^T or S', 8 rows of n entries. Counts of entries are multiples of 8.
 */
#ifndef FZ_CPU_H
#define FZ_CPU_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "frodo_protocol.h"
#include "frodozynq.h"
#include "target.h"

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "libfrodozynq needs a little-endian host"
#endif

/* An entry may lie at any address and in any buffer: inside a key, or in DMA memory. */
typedef uint16_t fz_entry __attribute__((may_alias, aligned(1)));

enum {
    FZ_NBAR = 8,
    FZ_SQUARE = FZ_NBAR * FZ_NBAR, /* entries in C and in an encoded message */
    FZ_SEED_A_BYTES = 16,
    FZ_KECCAK_LANES = 25,
    FZ_SHAKE128_RATE = 168,
    FZ_SHAKE256_RATE = 136
};

static inline size_t fz_min(size_t a, size_t b) {
    return a < b ? a : b;
}

/* The inner loops for one instruction set, in constant storage. Asking the processor what it has
 * can take microseconds, so ask once for each context. */
struct fz_cpu;
const struct fz_cpu *fz_cpu_best(void);
/* "portable", "neon", "m4", "avx2" or "avx2+vaes". NULL if this build or processor lacks it. */
const struct fz_cpu *fz_cpu_named(const char *name);

/* SHAKE: init, absorb any number of times, then squeeze any number of times. The caller wipes. */
struct fz_shake {
    uint64_t lanes[FZ_KECCAK_LANES];
    const struct fz_cpu *cpu;
    uint8_t rate, position;
    bool squeezing;
};
void fz_shake_init(struct fz_shake *shake, const struct fz_cpu *cpu, size_t rate);
void fz_shake_absorb(struct fz_shake *shake, const void *data, size_t bytes);
/* A NULL `out` skips the bytes. */
void fz_shake_squeeze(struct fz_shake *shake, void *out, size_t bytes);

/* Rows `first` to `first + count - 1` of A. Both numbers are multiples of 4. */
void fz_generate_rows(const struct fz_cpu *cpu, fz_entry *rows, const uint8_t *seed_a, bool aes,
                      size_t n, size_t first, size_t count);

/* Turns random entries into noise. The two arrays may be the same. */
void fz_sample(const struct fz_cpu *cpu, fz_entry *noise, const fz_entry *random, size_t count,
               enum fz_set set);

/* sum (count x 8) += rows (count x n) times S. `count` is a multiple of 4. */
void fz_add_as(const struct fz_cpu *cpu, fz_entry *sum, const fz_entry *rows,
               const fz_entry *secret, size_t n, size_t count);
/* sum (8 x n) += columns `first` onwards of S' times rows (count x n); `count` as above. */
void fz_add_sa(const struct fz_cpu *cpu, fz_entry *sum, const fz_entry *secret,
               const fz_entry *rows, size_t n, size_t first, size_t count);
/* sum (8 x 8) += S' times B, where B (n x 8) is still packed, as in a public key. */
void fz_add_sb(const struct fz_cpu *cpu, fz_entry *sum, const fz_entry *secret,
               const uint8_t *packed_b, size_t n, unsigned log_q);
/* c (8 x 8) -= B' times S, where B' (8 x n) is still packed, as in a ciphertext.
 * `masks` is NULL, or a SHAKE that has absorbed fresh randomness: S is then split into two shares
 * as it is read, and only the shares are multiplied. */
void fz_subtract_bs(const struct fz_cpu *cpu, fz_entry *c, const uint8_t *packed_b,
                    const fz_entry *secret, size_t n, unsigned log_q, struct fz_shake *masks);

/* sum = a + b, entry by entry. `sum` may be either of them. */
void fz_add(const struct fz_cpu *cpu, fz_entry *sum, const fz_entry *a, const fz_entry *b,
            size_t count);
/* sum (8 x n) += product, which is in the order of FZ_OP_SA's output. */
void fz_add_fabric_order(const struct fz_cpu *cpu, fz_entry *sum, const fz_entry *product,
                         size_t n);

/* `log_q` is 15 or 16, and 8 entries take `log_q` bytes. Input and output do not overlap. */
void fz_pack(const struct fz_cpu *cpu, uint8_t *packed, const fz_entry *entries, size_t count,
             unsigned log_q);
void fz_unpack(const struct fz_cpu *cpu, fz_entry *entries, const uint8_t *packed, size_t count,
               unsigned log_q);
/* Zero if and only if the entries pack to `packed`. */
uint32_t fz_packed_difference(const struct fz_cpu *cpu, const uint8_t *packed,
                              const fz_entry *entries, size_t count, unsigned log_q);

/* c (8 x 8) += Encode(message), and its inverse. The message has 8 * `bits` bytes. */
void fz_add_encoded(fz_entry *c, const uint8_t *message, unsigned bits, unsigned log_q);
void fz_decode(uint8_t *message, const fz_entry *c, unsigned bits, unsigned log_q);

/* Copies 64-bit words at any alignment, reading each once, and returns `sum` after fz_check_step
 * on each. The two arrays do not overlap. */
uint64_t fz_copy_and_sum(const struct fz_cpu *cpu, void *to, const void *from, size_t words,
                         uint64_t sum);
/* Likewise for one or more columns of a secret whose rows lie `stride` entries apart, in the form
 * of FZ_COMMAND_PACKED. Zeros pad the columns to a multiple of 4, which is also the count of words.
 * An entry too wide for a byte becomes -128 or 127, so it stays out of range and the fabric refuses
 * it. */
uint64_t fz_pack_secret_and_sum(const struct fz_cpu *cpu, uint64_t *to, const fz_entry *secret,
                                size_t stride, size_t columns, uint64_t sum);
/* As fz_wipe, but quicker, for memory at a multiple of 8. */
void fz_wipe_aligned(const struct fz_cpu *cpu, void *memory, size_t bytes);

/* Zero if and only if the bytes are equal. */
uint32_t fz_difference(const void *a, const void *b, size_t bytes);
/* out = difference == 0 ? if_equal : otherwise. `out` may be either of them. */
void fz_select(uint8_t *out, const uint8_t *if_equal, const uint8_t *otherwise, size_t bytes,
               uint32_t difference);
/* Clears the vector registers, and about `bytes` of the stack below the caller, where the functions
 * that it called may have spilled secrets. */
void fz_wipe_stack(const struct fz_cpu *cpu, size_t bytes);

#endif
