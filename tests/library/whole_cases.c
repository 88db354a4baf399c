/* The library on a fabric that has the whole KEM. */
#include "board.h"
#include "frodo_protocol.h"

enum { JOBS_BEFORE_THE_KEM_IS_TESTED = 8 };

static fz_kem *open_on(struct board *board, const char *algorithm) {
    return open_kem(algorithm, (fz_config){.port = &board->port});
}

CASE(all_is_one_job_where_the_algorithm_and_the_flags_allow) {
    struct board *board = board_new(NULL);
    fz_kem *kem = open_on(board, "eFrodoKEM-976-SHAKE");
    fz_config config = {.size = sizeof config, .device = fz_kem_device(kem)};
    CHECK(strcmp(fz_kem_offload(kem), "kem") == 0);
    check_against_software(kem);
    CHECK(report.profile.jobs == 1 && board_is_wiped(board));

    const struct {
        const char *algorithm;
        uint32_t flags;
        const char *instead, *reason;
    } cases[] = {{SMALLEST, FZ_MASKING, "shake,as,sa,gen,sample", "masking keeps on the CPU"},
                 {"FrodoKEM-640-AES", 0, "shake,sample", "cannot generate"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        fz_kem *other = NULL;
        config.flags = cases[i].flags;
        config.offload = "KEM";
        FAILS(fz_open(&other, cases[i].algorithm, &config, &report), FZ_ERROR_UNSUPPORTED,
              cases[i].reason);
        config.offload = "all";
        WORKS(fz_open(&other, cases[i].algorithm, &config, &report));
        CHECK(strcmp(fz_kem_offload(other), cases[i].instead) == 0);
        fz_close(other);
    }
    fz_kem *mixed = NULL;
    config.offload = "kem,shake";
    FAILS(fz_open(&mixed, SMALLEST, &config, &report), FZ_ERROR_ARGUMENT, "no other switch");
    fz_close(kem);
    board_free(board);
}

CASE(a_secret_out_of_range_is_called_a_damaged_key) {
    struct board *board = board_new(NULL);
    fz_kem *kem = open_on(board, SMALLEST);
    struct exchange *x = exchange_on(kem);
    uint8_t *last_entry = x->sk + x->sizes->length_secret_key - 18;
    const uint16_t entries[] = {13, 0xFFF3, 0x0101, 0x4000, 0x00FF, 0xFF00, 0x8000};
    for (size_t i = 0; i < COUNT(entries); i++) {
        memcpy(last_entry, &entries[i], sizeof *entries);
        FAILS(decaps(kem, x), FZ_ERROR_KEY, "outside the range -12 to 12");
        CHECK(all_are(x->recovered, 16, 0) && board_is_wiped(board));
    }
    CHECK(fz_device_health(fz_kem_device(kem)).failures == 0);
    check_against_software(kem);
    free(x);
    fz_close(kem);
    board_free(board);
}

CASE(a_damaged_operation_gives_only_zeros) {
    struct board *board = board_new(NULL);
    fz_kem *kem = open_on(board, SMALLEST);
    struct exchange *x = exchange_on(kem);
    board_inject(board, "mm2s_flip:100000");
    FAILS(decaps(kem, x), FZ_ERROR_PROTOCOL, "failed its check");
    board_inject(board, "s2mm_flip:5000");
    FAILS(encaps(kem, x), FZ_ERROR_PROTOCOL, "failed its check");
    board_inject(board, "mm2s_flip:200");
    FAILS(keygen(kem, x), FZ_ERROR_PROTOCOL, "failed its check");
    CHECK(all_are(x->pk, x->sizes->length_public_key, 0) && all_are(x->ss, 16, 0));
    CHECK(all_are(x->sk, x->sizes->length_secret_key, 0) && all_are(x->recovered, 16, 0));
    CHECK(all_are(x->ct, x->sizes->length_ciphertext, 0) && board_is_wiped(board));
    free(x);
    fz_close(kem);
    board_free(board);
}

static fz_port plain;

/* Such a fabric knows no CHECKED_END, and says in its identity that it has no check. */
static fz_status send_to_a_fabric_without_the_check(void *board, fz_buffer_id buffer,
                                                    size_t length) {
    uint64_t *last = (uint64_t *)plain.buffers[FZ_BUFFER_REQUEST].data + 2;
    if (*last == fz_put(FZ_COMMAND_OP, FZ_OP_CHECKED_END))
        *last = fz_put(FZ_COMMAND_OP, 0xFF);
    return plain.sync_to_device(board, buffer, length);
}

static fz_status hear_a_fabric_without_the_check(void *board, fz_buffer_id buffer, size_t length) {
    const fz_status status = plain.sync_from_device(board, buffer, length);
    *(uint64_t *)plain.buffers[buffer].data &= ~fz_put(FZ_IDENTITY_CHECKS, 1);
    return status;
}

CASE(a_fabric_without_the_check_is_refused) {
    struct board *board = board_new(NULL);
    fz_device *device = NULL;
    plain = board->port;
    board->port.sync_to_device = send_to_a_fabric_without_the_check;
    FAILS(board_open(board, &device), FZ_ERROR_REJECTED, "identifying");
    board->port.sync_from_device = hear_a_fabric_without_the_check;
    FAILS(board_open(board, &device), FZ_ERROR_UNSUPPORTED, "load the bitstream that comes with");
    board_free(board);
}

/* Such a fabric checks its jobs, so the check has to fit the identity that it gives. */
static fz_status hear_a_fabric_without_containment(void *board, fz_buffer_id buffer,
                                                   size_t length) {
    const fz_status status = plain.sync_from_device(board, buffer, length);
    uint64_t *reply = plain.buffers[buffer].data;
    uint64_t change = fz_put(FZ_IDENTITY_CONTAINS, 1);
    reply[0] ^= change;
    change = fz_check_step(0, change);
    for (size_t word = 1; word <= FZ_IDENTITY_WORDS; word++)
        change = fz_check_step(change, 0);
    reply[FZ_IDENTITY_WORDS] ^= change;
    return status;
}

CASE(a_fabric_that_contains_no_flipped_bit_is_refused) {
    struct board *board = board_new(NULL);
    fz_device *device = NULL;
    plain = board->port;
    board->port.sync_from_device = hear_a_fabric_without_containment;
    FAILS(board_open(board, &device), FZ_ERROR_UNSUPPORTED, "flipped bit: load the bitstream");
    board_free(board);
}

CASE(a_job_that_fails_in_the_self_test_is_told_from_one_before_it) {
    struct board *board = board_new("fault=s2mm_flip:3,fault=s2mm_flip:3@2");
    fz_device *device = NULL;
    FAILS(board_open(board, &device), FZ_ERROR_PROTOCOL, "identifying");
    FAILS(board_open(board, &device), FZ_ERROR_FAULT, "self-test: the job failed its check");
    board_free(board);
}

CASE(the_self_test_tries_each_operation_and_a_rejection) {
    const char *const parts[] = {"key generation", "decapsulation", "decapsulation", "rejection"};
    for (unsigned i = 0; i < COUNT(parts); i++) {
        struct board *board = board_that_miscalculates(JOBS_BEFORE_THE_KEM_IS_TESTED + 1 + i, 0);
        fz_device *device = NULL;
        FAILS(board_open(board, &device), FZ_ERROR_FAULT, parts[i]);
        board_free(board);
    }
}
