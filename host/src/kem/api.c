/* The public operations: checks and randomness before kem.c, and wiping after it. */
#include <string.h>

#include "context.h"

/* How deep a secret can be spilled: by kem.c alone, or by it and the primitives that offload.c
 * calls. The software steps clear their own, much deeper stack. */
enum { SOFTWARE_SPILL_BYTES = 2048, OFFLOAD_SPILL_BYTES = 8192 };

enum kind { PUBLIC_KEY, SECRET_KEY, CIPHERTEXT, SHARED_SECRET, KEYPAIR_COINS, ENCAPS_COINS };

struct buffer {
    enum kind kind;
    const uint8_t *data;
    size_t length;
};

/* One operation. Its outputs come first. */
struct request {
    const fz_kem *kem;
    size_t outputs, count;
    struct buffer buffers[4];
    /* Coins to draw, or zero if they are the last buffer or none are needed. */
    size_t draw;
    fz_operation_kind kind;
};

static uint8_t *output(const struct request *request, size_t index) {
    return (uint8_t *)request->buffers[index].data;
}

static uint8_t *data_of(const struct request *request, enum kind kind) {
    for (size_t i = 0; i < request->count; i++) {
        if (request->buffers[i].kind == kind)
            return output(request, i);
    }
    return NULL;
}

static size_t length_of(const fz_algorithm *algorithm, enum kind kind) {
    const size_t lengths[] = {algorithm->length_public_key,    algorithm->length_secret_key,
                              algorithm->length_ciphertext,    algorithm->length_shared_secret,
                              algorithm->length_keypair_coins, algorithm->length_encaps_coins};
    return lengths[kind];
}

static const char *name_of(enum kind kind) {
    static const char *const NAMES[] = {"public key",    "secret key",  "ciphertext",
                                        "shared secret", "coin string", "coin string"};
    return NAMES[kind];
}

/* A length that belongs to something else gives the mix-up away. */
static fz_status wrong_length(const fz_algorithm *algorithm, const struct buffer *buffer,
                              fz_report *report) {
    const char *name = name_of(buffer->kind);
    const size_t needed = length_of(algorithm, buffer->kind);
    const fz_algorithm *other = NULL;
    for (size_t i = 0; buffer->kind <= CIPHERTEXT && (other = fz_algorithm_at(i)); i++) {
        const struct fz_params *params = fz_params_of(other);
        for (enum kind kind = PUBLIC_KEY; kind <= CIPHERTEXT; kind++) {
            if (params->aes != fz_params_of(algorithm)->aes ||
                length_of(other, kind) != buffer->length)
                continue;
            const char *variant =
                params->salt_bytes ? ", the salted variant" : ", the unsalted variant";
            return fz_fail(
                report, FZ_ERROR_LENGTH,
                "the %s has %zu bytes, but %s needs %zu: that is the length of a %s of %s%s", name,
                buffer->length, algorithm->name, needed, name_of(kind), other->name,
                kind == CIPHERTEXT ? variant : "");
        }
    }
    return fz_fail(report, FZ_ERROR_LENGTH, "the %s has %zu bytes, but %s needs %zu", name,
                   buffer->length, algorithm->name, needed);
}

fz_status fz_wrong_ciphertext_length(const fz_algorithm *algorithm, size_t length,
                                     fz_report *report) {
    return wrong_length(algorithm, &(struct buffer){CIPHERTEXT, NULL, length}, report);
}

/* The other buffer that an output overlaps, if any. */
static const struct buffer *clash(const struct request *request, size_t index) {
    const struct buffer *own = &request->buffers[index];
    for (size_t i = 0; i < request->count; i++) {
        const struct buffer *other = &request->buffers[i];
        if (other != own && fz_overlap(own->data, own->length, other->data, other->length))
            return other;
    }
    return NULL;
}

static fz_status check(const struct request *request, fz_report *report) {
    const fz_algorithm *algorithm = &request->kem->params->algorithm;
    for (size_t i = 0; i < request->count; i++) {
        const struct buffer *buffer = &request->buffers[i];
        if (buffer->length != length_of(algorithm, buffer->kind))
            return wrong_length(algorithm, buffer, report);
        if (!buffer->data)
            return fz_fail(report, FZ_ERROR_ARGUMENT, "the %s is NULL", name_of(buffer->kind));
    }
    for (size_t i = 0; i < request->outputs; i++) {
        const struct buffer *other = clash(request, i);
        if (other)
            return fz_fail(report, FZ_ERROR_ARGUMENT, "the %s overlaps the %s",
                           name_of(request->buffers[i].kind), name_of(other->kind));
    }
    if (request->kind == FZ_ENCAPS && request->draw)
        return fz_refuse_blank(request->kem->params, data_of(request, PUBLIC_KEY), report);
    return FZ_OK;
}

/* With no handle, any algorithm's length will do. */
static bool has_its_length(const struct buffer *buffer, const fz_kem *kem) {
    const fz_algorithm *algorithm = NULL;
    for (size_t i = 0; (algorithm = fz_algorithm_at(i)); i++) {
        if ((!kem || algorithm == &kem->params->algorithm) &&
            buffer->length == length_of(algorithm, buffer->kind))
            return true;
    }
    return false;
}

/* A wrong length may not be the buffer's, and the buffer may be an input in the wrong place. */
static void zero_outputs(const struct request *request) {
    for (size_t i = 0; i < request->outputs; i++) {
        if (has_its_length(&request->buffers[i], request->kem) && !clash(request, i))
            fz_wipe(output(request, i), request->buffers[i].length);
    }
}

static struct fz_run in_software(const fz_kem *kem, struct fz_call *call) {
    return (struct fz_run){
        .steps = &fz_software_steps,
        .operation = {kem->params, kem->cpu, kem->flags & FZ_SMALL_MEMORY, NULL},
        .call = call,
    };
}

/* One attempt, with coins of its own unless the caller gave them. It reads none of its outputs
 * before it has written them, so nothing of an earlier attempt survives. */
__attribute__((noinline)) static fz_status perform(const struct request *request,
                                                   struct fz_call *call, bool offloaded) {
    const fz_kem *kem = request->kem;
    const struct fz_run software = in_software(kem, call);
    struct fz_task task = {
        .kind = request->kind,
        .pk = data_of(request, PUBLIC_KEY),
        .sk = data_of(request, SECRET_KEY),
        .ct = data_of(request, CIPHERTEXT),
        .ss = data_of(request, SHARED_SECRET),
        .coins = data_of(request, request->kind == FZ_KEYGEN ? KEYPAIR_COINS : ENCAPS_COINS)};
    uint8_t drawn[request->draw ? request->draw : 1];
    fz_status status = FZ_OK;

    if (request->draw) {
        fz_note_step(call, "random");
        status = fz_draw(&kem->random, drawn, request->draw, call->report);
        task.coins = drawn;
    }
    if (!status && offloaded)
        status = kem->offload(kem, &task, call);
    else if (!status)
        fz_run_task(&software, &task);
    if (!status && kem->flags & FZ_VERIFY_KEYGEN && task.kind == FZ_KEYGEN) {
        status = fz_run_verify(&software, task.pk, task.sk, task.coins);
        if (FZ_WITH_DEVICE && status && offloaded)
            fz_note_outcome(kem->health, status);
    }
    fz_wipe(drawn, sizeof drawn);
    return status;
}

/* The report keeps the device's failure, unless software has one of its own to tell. */
__attribute__((noinline)) static fz_status fall_back(const struct request *request,
                                                     struct fz_call *call) {
    struct fz_health_record *health = request->kem->health;
    fz_report *report = call->report;
    char cause[FZ_MESSAGE_SIZE] = "";
    if (report)
        memcpy(cause, report->message, sizeof cause);
    fz_retract(report);
    const fz_status status = perform(request, call, false);
    if (status)
        return status;
    health->fallbacks++;
    FZ_REPORT_SET(report, fell_back, true);
    fz_explain(report, "%s", cause);
    fz_explain(report, "the device is resting after a failure: %s",
               fz_strerror(health->last_error));
    return FZ_OK;
}

static fz_status perform_or_fall_back(const struct request *request, struct fz_call *call) {
    const fz_kem *kem = request->kem;
    call->falls_back = kem->offload && kem->flags & FZ_FALL_BACK;
    if (!FZ_WITH_DEVICE || !call->falls_back)
        return perform(request, call, kem->offload);
    if (!fz_is_worth_trying(kem->health))
        return fall_back(request, call);
    const fz_status status = perform(request, call, true);
    return fz_is_device_failure(status) ? fall_back(request, call) : status;
}

static fz_status begin(struct fz_call *call, const struct request *request, fz_report *report) {
    const fz_status status = fz_call_begin(call, report);
    if (status)
        return status;
    if (!request->kem)
        return fz_fail(report, FZ_ERROR_ARGUMENT, "the fz_kem is NULL");
    return check(request, report);
}

static fz_status serve(const struct request *request, fz_report *report) {
    struct fz_call call;
    fz_status status = begin(&call, request, report);
    if (!status) {
        const fz_kem *kem = request->kem;
        fz_count_task(&call, kem->params, request->kind);
        status = perform_or_fall_back(request, &call);
        fz_wipe_stack(kem->cpu, kem->offload ? OFFLOAD_SPILL_BYTES : SOFTWARE_SPILL_BYTES);
    }
    if (status)
        zero_outputs(request);
    return fz_call_end(&call, status);
}

fz_status fz_keypair(fz_kem *kem, uint8_t *pk, size_t pk_length, uint8_t *sk, size_t sk_length,
                     fz_report *report) {
    const struct request request = {
        .kem = kem,
        .outputs = 2,
        .count = 2,
        .buffers = {{PUBLIC_KEY, pk, pk_length}, {SECRET_KEY, sk, sk_length}},
        .draw = kem ? kem->params->algorithm.length_keypair_coins : 0,
        .kind = FZ_KEYGEN,
    };
    return serve(&request, report);
}

fz_status fz_keypair_derand(fz_kem *kem, uint8_t *pk, size_t pk_length, uint8_t *sk,
                            size_t sk_length, const uint8_t *coins, size_t coins_length,
                            fz_report *report) {
    const struct request request = {
        .kem = kem,
        .outputs = 2,
        .count = 3,
        .buffers = {{PUBLIC_KEY, pk, pk_length},
                    {SECRET_KEY, sk, sk_length},
                    {KEYPAIR_COINS, coins, coins_length}},
        .kind = FZ_KEYGEN,
    };
    return serve(&request, report);
}

fz_status fz_encaps(fz_kem *kem, uint8_t *ct, size_t ct_length, uint8_t *ss, size_t ss_length,
                    const uint8_t *pk, size_t pk_length, fz_report *report) {
    const struct request request = {
        .kem = kem,
        .outputs = 2,
        .count = 3,
        .buffers = {{CIPHERTEXT, ct, ct_length},
                    {SHARED_SECRET, ss, ss_length},
                    {PUBLIC_KEY, pk, pk_length}},
        .draw = kem ? kem->params->algorithm.length_encaps_coins : 0,
        .kind = FZ_ENCAPS,
    };
    return serve(&request, report);
}

fz_status fz_encaps_derand(fz_kem *kem, uint8_t *ct, size_t ct_length, uint8_t *ss,
                           size_t ss_length, const uint8_t *pk, size_t pk_length,
                           const uint8_t *coins, size_t coins_length, fz_report *report) {
    const struct request request = {
        .kem = kem,
        .outputs = 2,
        .count = 4,
        .buffers = {{CIPHERTEXT, ct, ct_length},
                    {SHARED_SECRET, ss, ss_length},
                    {PUBLIC_KEY, pk, pk_length},
                    {ENCAPS_COINS, coins, coins_length}},
        .kind = FZ_ENCAPS,
    };
    return serve(&request, report);
}

fz_status fz_decaps(fz_kem *kem, uint8_t *ss, size_t ss_length, const uint8_t *ct, size_t ct_length,
                    const uint8_t *sk, size_t sk_length, fz_report *report) {
    const struct request request = {
        .kem = kem,
        .outputs = 1,
        .count = 3,
        .buffers = {{SHARED_SECRET, ss, ss_length},
                    {CIPHERTEXT, ct, ct_length},
                    {SECRET_KEY, sk, sk_length}},
        .draw = kem && kem->flags & FZ_MASKING ? FZ_MASK_SEED_BYTES : 0,
        .kind = FZ_DECAPS,
    };
    return serve(&request, report);
}

fz_status fz_check_secret_key(const fz_kem *kem, const uint8_t *sk, size_t sk_length,
                              fz_report *report) {
    const struct request request = {
        .kem = kem, .count = 1, .buffers = {{SECRET_KEY, sk, sk_length}}};
    struct fz_call call;
    fz_status status = begin(&call, &request, report);
    if (!status) {
        const struct fz_run software = in_software(kem, &call);
        status = fz_run_check(&software, sk, FZ_QUICK_CHECK_ROWS);
        fz_wipe_stack(kem->cpu, SOFTWARE_SPILL_BYTES);
    }
    return fz_call_end(&call, status);
}
