/* One key exchange with the armhf library, to be measured under qemu-arm with counter.c.
 *
 *   exchange ALGORITHM OFFLOAD FLAGS REPORT FLIPPED_BIT COINS
 *
 * OFFLOAD is "" for the cpu backend; otherwise the DMA's registers and memory are relayed over
 * standard input and output. REPORT is 1 to ask for a profile. FLIPPED_BIT alters the ciphertext,
 * unless it is negative. COINS are keygen's and then encaps's, in hex. Each operation prints one
 * line of JSON on standard error. The linker's --wrap puts marks round the steps and copies. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

#include "frodozynq_port.h"
#include "kem/steps.h"
#include "mark.h"

enum { STACK_BYTES = 64 * 1024, PAINT = 0xA5 };
enum message { READ, WRITE, WAIT, TO_DEVICE, FROM_DEVICE };

static const a9_label UNCOUNTED = {"uncounted"}, OTHER = {"other"}, END = {"end"};
static const a9_label *current = &UNCOUNTED;

static void fail(const char *reason) {
    fprintf(stderr, "%s\n", reason);
    exit(EXIT_FAILURE);
}

/* ---- Steps. One that another calls counts towards its caller. ---- */

#define A9_INLINE static inline __attribute__((always_inline))

A9_INLINE const a9_label *enter(const a9_label *label) {
    const a9_label *outer = current;
    if (outer == &OTHER)
        a9_mark(current = label);
    return outer;
}

A9_INLINE void leave(const a9_label *outer) {
    if (outer == &OTHER)
        a9_mark(current = outer);
}

static const a9_label HASH = {"hash"}, GENERATE = {"generate"}, ENCRYPT = {"encrypt"},
                      REENCRYPT = {"reencrypt"}, DECRYPT = {"decrypt"};

extern const struct fz_steps __real_fz_software_steps, __real_fz_offload_steps;

/* clang-format off */
#define WRAP_HASH(steps, step)                                                                     \
    static void a9_##step##_##steps(const struct fz_operation *op, uint8_t *out, size_t length,    \
                                    const struct fz_bytes *parts, size_t count) {                  \
        const a9_label *outer = enter(&HASH);                                                      \
        __real_##steps.step(op, out, length, parts, count);                                        \
        leave(outer);                                                                              \
    }
#define WRAP(steps)                                                                                \
    WRAP_HASH(steps, hash)                                                                         \
    WRAP_HASH(steps, chain)                                                                        \
    static void a9_generate_##steps(const struct fz_operation *op, uint8_t *pk, uint8_t *secret,   \
                                    const uint8_t *seed_se) {                                      \
        const a9_label *outer = enter(&GENERATE);                                                  \
        __real_##steps.generate(op, pk, secret, seed_se);                                          \
        leave(outer);                                                                              \
    }                                                                                              \
    static void a9_encrypt_##steps(const struct fz_operation *op, uint8_t *ct, const uint8_t *pk,  \
                                   const uint8_t *seed_se, const uint8_t *mu) {                    \
        const a9_label *outer = enter(&ENCRYPT);                                                   \
        __real_##steps.encrypt(op, ct, pk, seed_se, mu);                                           \
        leave(outer);                                                                              \
    }                                                                                              \
    static uint32_t a9_reencrypt_##steps(const struct fz_operation *op, const uint8_t *ct,         \
                                         const uint8_t *pk, const uint8_t *seed_se,                \
                                         const uint8_t *mu) {                                      \
        const a9_label *outer = enter(&REENCRYPT);                                                 \
        const uint32_t difference = __real_##steps.reencrypt(op, ct, pk, seed_se, mu);             \
        leave(outer);                                                                              \
        return difference;                                                                         \
    }                                                                                              \
    static void a9_decrypt_##steps(const struct fz_operation *op, uint8_t *mu, const uint8_t *ct,  \
                                   const uint8_t *secret, const uint8_t *mask_seed) {              \
        const a9_label *outer = enter(&DECRYPT);                                                   \
        __real_##steps.decrypt(op, mu, ct, secret, mask_seed);                                     \
        leave(outer);                                                                              \
    }                                                                                              \
    const struct fz_steps __wrap_##steps = {a9_hash_##steps, a9_chain_##steps,                     \
        a9_generate_##steps, a9_encrypt_##steps, a9_reencrypt_##steps, a9_decrypt_##steps}
/* clang-format on */

WRAP(fz_software_steps);
WRAP(fz_offload_steps);

/* ---- Moving a job's bytes into and out of the DMA's buffers, and wiping them ---- */

static const a9_label COPYING = {"copying"};

__typeof__(fz_copy_and_sum) __real_fz_copy_and_sum;
__typeof__(fz_pack_secret_and_sum) __real_fz_pack_secret_and_sum;
__typeof__(fz_wipe_aligned) __real_fz_wipe_aligned;

A9_INLINE void mark_copying(void) {
    a9_mark(current == &UNCOUNTED ? current : &COPYING);
}

uint64_t __wrap_fz_copy_and_sum(const struct fz_cpu *cpu, void *to, const void *from, size_t words,
                                uint64_t sum) {
    mark_copying();
    sum = __real_fz_copy_and_sum(cpu, to, from, words, sum);
    a9_mark(current);
    return sum;
}

uint64_t __wrap_fz_pack_secret_and_sum(const struct fz_cpu *cpu, uint64_t *to,
                                       const fz_entry *secret, size_t stride, size_t columns,
                                       uint64_t sum) {
    mark_copying();
    sum = __real_fz_pack_secret_and_sum(cpu, to, secret, stride, columns, sum);
    a9_mark(current);
    return sum;
}

void __wrap_fz_wipe_aligned(const struct fz_cpu *cpu, void *memory, size_t bytes) {
    mark_copying();
    __real_fz_wipe_aligned(cpu, memory, bytes);
    a9_mark(current);
}

/* ---- The port. Its callbacks are counted, in place of a board's; the relay is not. ---- */

static _Alignas(4096) uint8_t memory[FZ_PORT_REQUEST_BYTES + FZ_PORT_REPLY_BYTES];

__attribute__((noinline)) static uint32_t a9_relay(enum message kind, uint32_t at, uint32_t value) {
    const uint32_t header[] = {kind, at, value};
    uint32_t answer = 0;
    a9_mark(&UNCOUNTED);
    bool ok = fwrite(header, sizeof header, 1, stdout) == 1;
    if (kind == TO_DEVICE)
        ok = ok && fwrite(memory + at, 1, value, stdout) == value;
    if (kind == READ)
        ok = ok && !fflush(stdout) && fread(&answer, sizeof answer, 1, stdin) == 1;
    if (kind == FROM_DEVICE)
        ok = ok && !fflush(stdout) && fread(memory + at, 1, value, stdin) == value;
    if (!ok)
        fail("the relay to the simulated fabric broke");
    a9_mark(current);
    return answer;
}

static uint32_t address_of(fz_buffer_id buffer) {
    return buffer == FZ_BUFFER_REQUEST ? 0 : FZ_PORT_REQUEST_BYTES;
}

static fz_status port_read(void *context, uint32_t offset, uint32_t *value) {
    (void)context;
    *value = a9_relay(READ, offset, 0);
    return FZ_OK;
}

static fz_status port_write(void *context, uint32_t offset, uint32_t value) {
    (void)context;
    a9_relay(WRITE, offset, value);
    return FZ_OK;
}

static fz_status port_wait(void *context) {
    (void)context;
    a9_relay(WAIT, 0, 0);
    return FZ_OK;
}

static fz_status port_flush(void *context, fz_buffer_id buffer, size_t length) {
    (void)context;
    a9_relay(TO_DEVICE, address_of(buffer), (uint32_t)length);
    return FZ_OK;
}

static fz_status port_invalidate(void *context, fz_buffer_id buffer, size_t length) {
    (void)context;
    a9_relay(FROM_DEVICE, address_of(buffer), (uint32_t)length);
    return FZ_OK;
}

static const fz_port PORT = {
    .size = sizeof PORT,
    .buffers = {{0, memory, FZ_PORT_REQUEST_BYTES},
                {FZ_PORT_REQUEST_BYTES, memory + FZ_PORT_REQUEST_BYTES, FZ_PORT_REPLY_BYTES}},
    .read32 = port_read,
    .write32 = port_write,
    .sync_to_device = port_flush,
    .sync_from_device = port_invalidate,
    .wait = port_wait,
    .flags = FZ_PORT_SIMULATED | FZ_PORT_COUNTS_CYCLES,
};

/* ---- The operations, each on a freshly painted stack ---- */

enum operation { KEYGEN, ENCAPS, DECAPS };

static _Alignas(64) uint8_t stack[STACK_BYTES], pk[FZ_MAX_PUBLIC_KEY], sk[FZ_MAX_SECRET_KEY],
    ct[FZ_MAX_CIPHERTEXT], ss[FZ_MAX_SHARED_SECRET], coins[2 * FZ_MAX_COINS];
static fz_report report = FZ_REPORT_INIT;
static fz_report *wanted_report;
static fz_kem *kem;
static const fz_algorithm *alg;
static fz_status status;

static void a9_operate(int operation) {
    a9_mark(current = &OTHER);
    if (operation == KEYGEN)
        status = fz_keypair_derand(kem, pk, alg->length_public_key, sk, alg->length_secret_key,
                                   coins, alg->length_keypair_coins, wanted_report);
    else if (operation == ENCAPS)
        status = fz_encaps_derand(kem, ct, alg->length_ciphertext, ss, alg->length_shared_secret,
                                  pk, alg->length_public_key, coins + alg->length_keypair_coins,
                                  alg->length_encaps_coins, wanted_report);
    else
        status = fz_decaps(kem, ss, alg->length_shared_secret, ct, alg->length_ciphertext, sk,
                           alg->length_secret_key, wanted_report);
    a9_mark(&END);
    current = &UNCOUNTED;
}

static void print_hex(const uint8_t *bytes, size_t length) {
    for (size_t i = 0; i < length; i++) {
        putc_unlocked("0123456789abcdef"[bytes[i] >> 4], stderr);
        putc_unlocked("0123456789abcdef"[bytes[i] & 15], stderr);
    }
}

static void measure(enum operation operation, const uint8_t *output, size_t length) {
    static ucontext_t caller, callee;
    memset(stack, PAINT, sizeof stack);
    memset(ss, 0, sizeof ss);
    getcontext(&callee);
    callee.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    callee.uc_link = &caller;
    /* Our own registers would be saved on the stack, and pass for something left behind. */
    memset(&callee.uc_mcontext, 0, sizeof callee.uc_mcontext);
    makecontext(&callee, (void (*)(void))a9_operate, 1, operation);
    swapcontext(&caller, &callee);
    if (status)
        fail(wanted_report ? report.message : fz_strerror(status));

    size_t untouched = 0;
    while (untouched < sizeof stack && stack[untouched] == PAINT)
        untouched++;
    if (untouched == 0)
        fail("the operation overran its stack");
    const fz_profile *profile = &report.profile;
    fprintf(stderr,
            "{\"jobs\": %" PRIu64 ", \"fabric_cycles\": %" PRIu64 ", \"bytes_moved\": %" PRIu64
            ", \"stack\": \"",
            profile->jobs, profile->cycles.fabric,
            profile->bytes_to_fabric + profile->bytes_from_fabric);
    print_hex(stack + untouched, sizeof stack - untouched);
    fputs("\", \"output\": \"", stderr);
    print_hex(output, length);
    print_hex(ss, operation == KEYGEN ? 0 : alg->length_shared_secret);
    fputs("\"}\n", stderr);
}

int main(int argc, char **argv) {
    setvbuf(stderr, NULL, _IOFBF, 0);
    if (argc != 7)
        fail("usage: exchange ALGORITHM OFFLOAD FLAGS REPORT FLIPPED_BIT COINS");
    const bool relayed = argv[2][0];
    const fz_config config = {.size = sizeof config,
                              .backend = relayed ? NULL : "cpu",
                              .port = relayed ? &PORT : NULL,
                              .offload = relayed ? argv[2] : NULL,
                              .flags = (uint32_t)strtoul(argv[3], NULL, 10)};
    fz_report opening = FZ_REPORT_INIT;
    if (fz_open(&kem, argv[1], &config, &opening))
        fail(opening.message);
    alg = fz_kem_algorithm(kem);
    wanted_report = argv[4][0] == '1' ? &report : NULL;
    const long flipped = strtol(argv[5], NULL, 10);
    const size_t coin_bytes = alg->length_keypair_coins + alg->length_encaps_coins;
    if (strlen(argv[6]) < 2 * coin_bytes || flipped / 8 >= (long)alg->length_ciphertext)
        fail("too few coins, or no such bit in the ciphertext");
    for (size_t i = 0; i < coin_bytes; i++)
        coins[i] = (uint8_t)strtoul((char[]){argv[6][2 * i], argv[6][2 * i + 1], 0}, NULL, 16);

    measure(KEYGEN, sk, alg->length_secret_key);
    measure(ENCAPS, ct, alg->length_ciphertext);
    if (flipped >= 0)
        ct[flipped / 8] ^= (uint8_t)(0x80 >> flipped % 8);
    measure(DECAPS, NULL, 0);
    fz_close(kem);
    return EXIT_SUCCESS;
}
