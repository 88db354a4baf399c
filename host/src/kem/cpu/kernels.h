/* The inner loops that each instruction set supplies. Private to this folder. */
#ifndef FZ_CPU_KERNELS_H
#define FZ_CPU_KERNELS_H

#include "cpu.h"

#define FZ_INLINE static inline __attribute__((always_inline))
/* For a function whose frame must not be added to its caller's. */
#define FZ_OWN_FRAME static __attribute__((noinline))
#define FZ_UNROLL _Pragma("GCC unroll 25")

typedef uint64_t fz_word __attribute__((may_alias, aligned(1)));

enum {
    FZ_KECCAK_ROUNDS = 24,
    FZ_BLOCK_WORDS = FZ_SHAKE128_RATE / 8,
    FZ_BLOCK_ENTRIES = FZ_SHAKE128_RATE / 2,
    FZ_MAX_PANEL_ROWS = 4,
    FZ_VECTOR_BYTES = sizeof(void *) == 8 ? 32 : 8 /* the alignment that is worth its stack */
};

/* Part of a larger matrix. Kernels take any multiple of the rows in their own walks' panels, and
 * either the columns of such a panel or any multiple of 16. */
struct fz_panel {
    const fz_entry *entries;
    size_t stride, rows, columns;
};

/* Generates rows `first` to `end - 1` of A and shows them to `visit` a panel at a time, left to
 * right and then downwards, so that A is never stored. */
struct fz_walk {
    const uint8_t *seed_a;
    size_t n, first, end;
    void (*visit)(struct fz_walk *walk, const struct fz_panel *panel, size_t row, size_t column);
};

struct fz_cpu {
    const char *name;
    /* Whether to spend 16n bytes on holding S' rather than squeeze it a second time. */
    bool holds_secret;
    /* How deep a walk and its visitor go below the function that starts the walk, with SHAKE and
     * with AES. Encryption's other callees go no deeper. */
    size_t walk_stack_bytes[2];

    void (*permute)(uint64_t *lanes);
    void (*walk_shake)(struct fz_walk *walk);
    void (*walk_aes)(struct fz_walk *walk);

    /* sum (rows x 8) += a times the transpose of secret (8 x columns). */
    void (*add_as)(fz_entry *sum, const struct fz_panel *a, const fz_entry *secret,
                   size_t secret_stride);
    /* sum (secret's rows x a's columns) += secret times a. The secret has 2 or 8 rows. */
    void (*add_sa)(fz_entry *sum, size_t sum_stride, const struct fz_panel *secret,
                   const struct fz_panel *a);
    /* sum (secret's rows x 8) += secret times b (secret's columns x 8), for 8 or 16 columns. */
    void (*add_sb)(fz_entry *sum, const struct fz_panel *secret, const fz_entry *b);

    void (*sample)(fz_entry *noise, const fz_entry *random, size_t count, const uint16_t *table);
    void (*add)(fz_entry *sum, const fz_entry *a, const fz_entry *b, size_t count);
    void (*add_fabric_order)(fz_entry *sum, const fz_entry *product, size_t n);
    /* These two may touch one byte past the packed entries if `log_q` is 15. */
    void (*pack)(uint8_t *packed, const fz_entry *entries, size_t count, unsigned log_q);
    void (*unpack)(fz_entry *entries, const uint8_t *packed, size_t count, unsigned log_q);
    void (*clear_registers)(void);

    /* These three may be NULL, and take at least one block. The first copies blocks of 64 bytes,
     * with folded[0] added to the first word as it is summed, and leaves 8 words with that sum. */
    void (*copy_and_fold)(void *to, const void *from, size_t blocks, uint64_t *folded);
    /* The same for fz_pack_secret_and_sum, and a multiple of 16 columns. */
    void (*pack_and_fold)(void *to, const fz_entry *secret, size_t columns, uint64_t *folded,
                          size_t stride);
    void (*zero)(void *memory, size_t blocks); /* of 128 bytes */
};

extern const struct fz_cpu fz_cpu_portable, fz_cpu_neon, fz_cpu_m4, fz_cpu_avx2, fz_cpu_vaes;
extern const uint64_t fz_keccak_round_constants[FZ_KECCAK_ROUNDS];

/* The portable loops that another instruction set has no better form of. */
void fz_portable_add_as(fz_entry *sum, const struct fz_panel *a, const fz_entry *secret,
                        size_t secret_stride);
void fz_portable_add_sa(fz_entry *sum, size_t sum_stride, const struct fz_panel *secret,
                        const struct fz_panel *a);
void fz_portable_sample(fz_entry *noise, const fz_entry *random, size_t count,
                        const uint16_t *table);
void fz_portable_add(fz_entry *sum, const fz_entry *a, const fz_entry *b, size_t count);
void fz_portable_add_fabric_order(fz_entry *sum, const fz_entry *product, size_t n);
void fz_portable_pack(uint8_t *packed, const fz_entry *entries, size_t count, unsigned log_q);
void fz_portable_unpack(fz_entry *entries, const uint8_t *packed, size_t count, unsigned log_q);

enum { FZ_AES_ROUNDS = 10, FZ_AES_KEY_WORDS = 4 * (FZ_AES_ROUNDS + 1), FZ_AES_BATCH = 8 };
struct fz_aes_block {
    uint32_t column[4];
};
/* Takes FZ_AES_BATCH blocks from the end of their second round to the end of the cipher. */
typedef void fz_aes_finisher(struct fz_aes_block *blocks, const uint32_t *round_keys);
fz_aes_finisher fz_aes_finish;
extern const uint32_t fz_aes_table[256];
void fz_aes_expand_key(uint32_t *round_keys, const uint8_t *key);
void fz_aes_walk(struct fz_walk *walk, fz_aes_finisher *finish);

/* The padded first block of SHAKE128(row || seedA). The other lanes are zero. */
struct fz_row_block {
    uint64_t first, second, third, last;
};
struct fz_row_block fz_row_block(const uint8_t *seed_a, size_t row);

/* add_sb, for a B that is still packed. */
void fz_add_packed_sb(const struct fz_cpu *cpu, fz_entry *sum, const struct fz_panel *secret,
                      const uint8_t *packed_b, unsigned log_q);

/* Hides a value from the optimiser, which could otherwise turn a mask back into a branch. */
static inline uint32_t fz_opaque(uint32_t value) {
    __asm__("" : "+r"(value));
    return value;
}

FZ_INLINE uint64_t fz_rotate(uint64_t lane, unsigned bits) {
    return lane << bits | lane >> (-bits & 63);
}

static inline size_t fz_packed_bytes(size_t count, unsigned log_q) {
    return count / 8 * log_q;
}

#endif
