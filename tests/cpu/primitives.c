/* Runs one primitive or step: primitives CPU SLACK ALGORITHM COMMAND < inputs > outputs
 *
 * Each buffer ends SLACK bytes before an unmapped page: 0 catches overruns, 1 makes it odd. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "kem/steps.h"

enum { PAGE = 65536, ROWS = 12, FIRST_ROW = 260, EVERY_ENTRY = 65536, UNAVAILABLE = 77 };

static size_t slack;

static void *buffer(size_t bytes) {
    const size_t room = (bytes + slack + PAGE - 1) / PAGE * PAGE;
    char *start =
        mmap(NULL, room + PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED || mprotect(start + room, PAGE, PROT_NONE))
        abort();
    return start + room - slack - bytes;
}

static void *take(size_t bytes) {
    void *data = buffer(bytes);
    if (fread(data, 1, bytes, stdin) != bytes)
        abort();
    return data;
}

static void give(const void *data, size_t bytes) {
    if (fwrite(data, 1, bytes, stdout) != bytes)
        abort();
}

static fz_entry *take_entries(size_t count) {
    return take(2 * count);
}

/* Every length up to three blocks, split in two at a point that keeps moving. */
static void shake(const struct fz_operation *op) {
    const size_t most = 3 * op->params->rate;
    const uint8_t *data = take(most);
    uint8_t *out = buffer(most);
    for (size_t length = 0; length <= most; length++) {
        struct fz_shake state;
        fz_shake_init(&state, op->cpu, op->params->rate);
        fz_shake_absorb(&state, data, length / 3);
        fz_shake_absorb(&state, data + length / 3, length - length / 3);
        fz_shake_squeeze(&state, NULL, length);
        fz_shake_squeeze(&state, out, length / 2);
        fz_shake_squeeze(&state, out + length / 2, most - length / 2);
        give(out, most);
    }
}

/* Every possible entry, through each primitive that takes them one by one. */
static void entries(const struct fz_operation *op) {
    const struct fz_params *p = op->params;
    const size_t bytes = EVERY_ENTRY / 8 * p->log_q;
    const fz_entry *all = take_entries(EVERY_ENTRY);
    fz_entry *out = buffer(2 * EVERY_ENTRY);
    uint8_t *packed = buffer(bytes);
    fz_sample(op->cpu, out, all, 8, p->set);
    fz_sample(op->cpu, out + 8, all + 8, EVERY_ENTRY - 8, p->set);
    give(out, 2 * EVERY_ENTRY);
    fz_pack(op->cpu, packed, all, EVERY_ENTRY, p->log_q);
    give(packed, bytes);
    fz_unpack(op->cpu, out, packed, EVERY_ENTRY, p->log_q);
    give(out, 2 * EVERY_ENTRY);
    for (size_t at = 0; at < EVERY_ENTRY; at += FZ_SQUARE) {
        fz_decode(packed, all + at, p->key_bits, p->log_q);
        give(packed, p->sec_bytes);
    }
}

/* Whether the packed entries compare equal: as they are, then with each bit flipped in turn. */
static void compare(const struct fz_operation *op) {
    enum { COUNT = 264 };
    const unsigned log_q = op->params->log_q;
    const fz_entry *values = take_entries(COUNT);
    uint8_t *packed = take(COUNT / 8 * log_q);
    for (size_t bit = 0; bit <= COUNT * log_q; bit++) {
        uint8_t *byte = packed + (bit ? (bit - 1) / 8 : 0);
        const uint8_t flip = bit ? (uint8_t)(1 << bit % 8) : 0;
        uint8_t verdict = 0;
        *byte ^= flip;
        fz_select(&verdict, (const uint8_t *)"=", (const uint8_t *)"!", 1,
                  fz_packed_difference(op->cpu, packed, values, COUNT, log_q));
        *byte ^= flip;
        give(&verdict, 1);
    }
}

/* Every count of words up to five blocks, each sum going on from the one before. */
static void transfer(const struct fz_operation *op) {
    enum { MOST = 8 * 41 };
    const uint8_t *end = (const uint8_t *)take(MOST) + MOST;
    uint8_t *out = buffer(MOST);
    uint64_t sum = 0;
    for (size_t bytes = 0; bytes <= MOST; bytes += 8) {
        _Alignas(8) uint8_t wiped[MOST];
        memset(out, 0, MOST);
        sum = fz_copy_and_sum(op->cpu, out + MOST - bytes, end - bytes, bytes / 8, sum);
        give(out, MOST);
        give(&sum, sizeof sum);
        memset(wiped, 0xFF, MOST);
        fz_wipe_aligned(op->cpu, wiped, bytes);
        give(wiped, MOST);
    }
}

/* A secret of every possible entry, and then its last columns, each sum going on from the one
 * before. */
static void pack_secret(const struct fz_operation *op) {
    enum { STRIDE = EVERY_ENTRY / FZ_NBAR };
    static const size_t COLUMNS[] = {STRIDE, STRIDE - 1, 1, 4, 7, 16, 24, 32, 48, 976};
    const fz_entry *all = take_entries(EVERY_ENTRY);
    uint64_t sum = 0;
    for (size_t i = 0; i < sizeof COLUMNS / sizeof *COLUMNS; i++) {
        const size_t bytes = (COLUMNS[i] + 3) / 4 * 4 * sizeof sum;
        uint64_t *out = buffer(bytes + -slack % 8); /* aligned, as a request is */
        sum = fz_pack_secret_and_sum(op->cpu, out, all + STRIDE - COLUMNS[i], STRIDE, COLUMNS[i],
                                     sum);
        give(out, bytes);
        give(&sum, sizeof sum);
    }
}

static void rows(const struct fz_operation *op) {
    const size_t n = op->params->n;
    fz_entry *a = buffer(2 * ROWS * n);
    fz_generate_rows(op->cpu, a, take(FZ_SEED_A_BYTES), op->params->aes, n, FIRST_ROW, ROWS);
    give(a, 2 * ROWS * n);
}

static void products(const struct fz_operation *op) {
    const struct fz_params *p = op->params;
    const size_t n = p->n;
    const fz_entry *a = take_entries(ROWS * n);
    const fz_entry *secret = take_entries(FZ_NBAR * n);
    const uint8_t *packed = take(p->matrix_bytes);
    fz_entry *sum = take_entries(FZ_NBAR * n);
    struct fz_shake masks;
    fz_shake_init(&masks, op->cpu, p->rate);

    fz_add_as(op->cpu, sum, a, secret, n, ROWS);
    give(sum, 2 * FZ_NBAR * n);
    fz_add_sa(op->cpu, sum, secret, a, n, n - ROWS, ROWS);
    give(sum, 2 * FZ_NBAR * n);
    fz_add_sb(op->cpu, sum, secret, packed, n, p->log_q);
    give(sum, 2 * FZ_NBAR * n);
    fz_subtract_bs(op->cpu, sum, packed, secret, n, p->log_q, NULL);
    give(sum, 2 * FZ_NBAR * n);
    fz_subtract_bs(op->cpu, sum, packed, secret, n, p->log_q, &masks);
    give(sum, 2 * FZ_NBAR * n);
    fz_add_fabric_order(op->cpu, sum, secret, n);
    give(sum, 2 * FZ_NBAR * n);
    fz_add(op->cpu, sum, sum, secret, FZ_NBAR * n);
    give(sum, 2 * FZ_NBAR * n);
}

static void steps(const struct fz_operation *op) {
    const struct fz_params *p = op->params;
    const size_t ct_bytes = p->matrix_bytes + p->block_bytes;
    uint8_t *pk = buffer(p->algorithm.length_public_key);
    uint8_t *secret = buffer(2 * FZ_NBAR * p->n);
    uint8_t *ct = buffer(ct_bytes);
    uint8_t *mu = buffer(p->sec_bytes);
    memcpy(pk, take(FZ_SEED_A_BYTES), FZ_SEED_A_BYTES);
    fz_software_steps.generate(op, pk, secret, take(p->seed_se_bytes));
    give(pk, p->algorithm.length_public_key);
    give(secret, 2 * FZ_NBAR * p->n);

    const uint8_t *seed_se = take(p->seed_se_bytes);
    fz_software_steps.encrypt(op, ct, pk, seed_se, take(p->sec_bytes));
    give(ct, ct_bytes);
    fz_software_steps.decrypt(op, mu, ct, secret, NULL);
    give(mu, p->sec_bytes);
    const uint32_t difference = fz_software_steps.reencrypt(op, ct, pk, seed_se, mu);
    give(&difference, sizeof difference);
}

static void small_steps(const struct fz_operation *op) {
    struct fz_operation small = *op;
    small.small_memory = true;
    steps(&small);
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*run)(const struct fz_operation *);
    } commands[] = {{"shake", shake},       {"entries", entries},   {"compare", compare},
                    {"rows", rows},         {"products", products}, {"steps", steps},
                    {"small", small_steps}, {"transfer", transfer}, {"secret", pack_secret}};
    if (argc != 5)
        return EXIT_FAILURE;
    const struct fz_operation op = {.params = fz_params_of(fz_algorithm_find(argv[3])),
                                    .cpu = fz_cpu_named(argv[1])};
    if (!op.cpu)
        return UNAVAILABLE;
    slack = strtoul(argv[2], NULL, 10);
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
        if (strcmp(commands[i].name, argv[4]) == 0) {
            commands[i].run(&op);
            return EXIT_SUCCESS;
        }
    }
    return EXIT_FAILURE;
}
