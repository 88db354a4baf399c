#include "subject.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "device/device.h"

enum { MM2S_LENGTH = 0x28 / 4, S2MM_LENGTH = 0x58 / 4, STATUS = 1, S2MM = 0x30 / 4, IDLE = 2 };

const char *const OPERATION_NAMES[OPERATIONS] = {"keygen", "encaps", "decaps", "check"};
struct dma_memory cached, uncached;
struct values values;

static uint32_t registers[0x60 / 4];
static const char *cpu_name;
static bool has_whole_kem;

const struct fz_cpu *__real_fz_cpu_best(void);
const struct fz_cpu *__wrap_fz_cpu_best(void) {
    return strcmp(cpu_name, "best") == 0 ? __real_fz_cpu_best() : fz_cpu_named(cpu_name);
}

/* Keeps the library's own out of the link: the stand-in would fail it. */
fz_status fz_test_fabric(fz_device *device, fz_report *report) {
    (void)device, (void)report;
    return FZ_OK;
}

static uint64_t mix(uint64_t state) {
    return (state ^ state >> 29) * 0x9E3779B97F4A7C15 + 1;
}

static uint64_t sum(const uint64_t *words, size_t count) {
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++)
        total = fz_check_step(total, words[i]);
    return total;
}

static void answer(size_t request_words, size_t reply_words) {
    uint64_t *trailer = uncached.reply + reply_words - FZ_TRAILER_WORDS;
    uint64_t state = 0;
    for (size_t i = 1; i < request_words; i++)
        state = mix(state ^ uncached.request[i]);
    for (uint64_t *word = uncached.reply; word < trailer; word++)
        *word = state = mix(state);
    if (fz_get(uncached.request[1], FZ_COMMAND_OP) == FZ_OP_IDENTIFY)
        uncached.reply[0] = fz_put(FZ_IDENTITY_SOURCES, 1U << FZ_SOURCE_SHAKE) |
                            fz_put(FZ_IDENTITY_CHECKS, 1) | fz_put(FZ_IDENTITY_CONTAINS, 1) |
                            fz_put(FZ_IDENTITY_KEM, has_whole_kem);
    if (uncached.request[request_words - 1] == fz_put(FZ_COMMAND_OP, FZ_OP_CHECKED_END))
        trailer[-1] = fz_check_step(sum(uncached.reply, reply_words - FZ_TRAILER_WORDS - 1),
                                    sum(uncached.request, request_words));
    trailer[0] = fz_put(FZ_TRAILER_VERSION, FZ_WIRE_VERSION) |
                 fz_put(FZ_TRAILER_TAG, fz_get(uncached.request[0], FZ_HEADER_TAG));
    trailer[FZ_TRAILER_WORDS - 1] =
        fz_put(FZ_TRAILER_MAGIC, FZ_WIRE_MAGIC) | fz_put(FZ_TRAILER_LENGTH, reply_words);
}

static fz_status wait(void *context) {
    (void)context;
    if (registers[S2MM_LENGTH])
        answer(registers[MM2S_LENGTH] / 8, registers[S2MM_LENGTH] / 8);
    registers[0] = 0;
    registers[STATUS] = registers[S2MM + STATUS] = IDLE;
    return FZ_OK;
}

static void *part(struct dma_memory *memory, fz_buffer_id buffer) {
    return buffer == FZ_BUFFER_REQUEST ? memory->request : memory->reply;
}

static fz_status flush(void *context, fz_buffer_id buffer, size_t length) {
    (void)context;
    memcpy(part(&uncached, buffer), part(&cached, buffer), length);
    return FZ_OK;
}

static fz_status invalidate(void *context, fz_buffer_id buffer, size_t length) {
    (void)context;
    memcpy(part(&cached, buffer), part(&uncached, buffer), length);
    return FZ_OK;
}

static int give_random(void *context, uint8_t *out, size_t length) {
    (void)context;
    memcpy(out, values.random, length);
    return 0;
}

fz_kem *open_subject(char **arguments) {
    const fz_port port = {
        .size = sizeof port,
        .buffers = {{0, cached.request, sizeof cached.request},
                    {0, cached.reply, sizeof cached.reply}},
        .sync_to_device = flush,
        .sync_from_device = invalidate,
        .wait = wait,
        .flags = FZ_PORT_SIMULATED,
        .registers = registers,
    };
    const fz_config config = {
        .size = sizeof config,
        .port = &port,
        .offload = arguments[2],
        .flags = (uint32_t)strtoul(arguments[3], NULL, 0),
        .random = give_random,
    };
    memset(registers, 0, sizeof registers);
    cpu_name = arguments[1];
    has_whole_kem = strcmp(arguments[2], "kem") == 0;
    for (size_t i = 0; i < sizeof values.random; i++)
        values.random[i] = (uint8_t)(mix(mix(i)) >> 40);

    fz_kem *kem = NULL;
    fz_report report = FZ_REPORT_INIT;
    if (fz_open(&kem, arguments[0], &config, &report)) {
        (void)fprintf(stderr, "%s\n", report.message);
        exit(1);
    }
    return kem;
}

fz_status operate(fz_kem *kem, enum operation operation) {
    const fz_algorithm *a = fz_kem_algorithm(kem);
    switch (operation) {
    case KEYGEN:
        return fz_keypair(kem, values.pk, a->length_public_key, values.sk, a->length_secret_key,
                          NULL);
    case ENCAPS:
        return fz_encaps(kem, values.ct, a->length_ciphertext, values.ss, a->length_shared_secret,
                         values.pk, a->length_public_key, NULL);
    case DECAPS:
        return fz_decaps(kem, values.ss, a->length_shared_secret, values.ct, a->length_ciphertext,
                         values.sk, a->length_secret_key, NULL);
    default:
        return fz_check_secret_key(kem, values.sk, a->length_secret_key, NULL);
    }
}

/* z and the salt are public: one gives seedA, and the other is sent in the clear. */
void for_secrets(const fz_kem *kem, enum operation operation, void (*visit)(uint8_t *, size_t)) {
    const fz_algorithm *a = fz_kem_algorithm(kem);
    const size_t sec = a->length_shared_secret;
    if (operation == KEYGEN) {
        visit(values.random, a->length_keypair_coins - FZ_SEED_A_BYTES);
    } else if (operation == ENCAPS) {
        visit(values.random, sec);
    } else {
        visit(values.random, sizeof values.random);
        visit(values.sk, sec);
        visit(values.sk + sec + a->length_public_key, FZ_NBAR * a->n * sizeof(uint16_t));
    }
}
