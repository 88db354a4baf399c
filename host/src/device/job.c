#include "job.h"

#include <string.h>

#include "kem/kem.h"

static size_t larger(size_t a, size_t b) {
    return a > b ? a : b;
}

void fz_job_start(struct fz_job *job, fz_device *device, struct fz_call *call) {
    *job = (struct fz_job){.device = device, .call = call};
}

static void forget_draft(struct fz_job *job) {
    job->dirty_request = larger(job->dirty_request, job->draft.request_words);
    fz_wipe(&job->draft, sizeof job->draft);
}

fz_status fz_job_finish(struct fz_job *job) {
    struct fz_transport *transport = job->device->transport;
    forget_draft(job);
    fz_wipe_aligned(job->device->cpu, transport->request, job->dirty_request * FZ_WORD_BYTES);
    fz_wipe_aligned(job->device->cpu, transport->reply, job->dirty_reply * FZ_WORD_BYTES);
    const fz_status wiped = transport->wiped ? transport->wiped(transport, job->dirty_request,
                                                                job->dirty_reply, job->call->report)
                                             : FZ_OK;
    return job->status ? job->status : wiped;
}

/* ---- Requests ---- */

static bool fits(struct fz_job *job, size_t wanted, size_t room, const char *what) {
    if (!job->status && wanted > room)
        job->status = fz_fail(job->call->report, FZ_ERROR_LENGTH, "a job has too many %s", what);
    return !job->status;
}

/* Where the next words of the request go, or NULL if the job has failed. */
static uint64_t *extend(struct fz_job *job, size_t words) {
    struct fz_draft *draft = &job->draft;
    if (!fits(job, words, FZ_MAX_REQUEST_WORDS - draft->request_words, "words in its request"))
        return NULL;
    uint64_t *end = job->device->transport->request + draft->request_words;
    draft->request_words += words;
    return end;
}

static void append(struct fz_job *job, const void *data, size_t words) {
    uint64_t *end = extend(job, words);
    if (end)
        job->draft.sum = fz_copy_and_sum(job->device->cpu, end, data, words, job->draft.sum);
}

static void append_word(struct fz_job *job, uint64_t word) {
    append(job, &word, 1);
}

/* A run of like commands is named once. */
static void add_name(struct fz_draft *draft, const char *name) {
    char *end = draft->name + strlen(draft->name);
    const char *plus = strrchr(draft->name, '+');
    const size_t room = sizeof draft->name - (size_t)(end - draft->name);
    if (strcmp(plus ? plus + 1 : draft->name, name) == 0 || strlen(name) + 2 > room)
        return;
    if (end != draft->name)
        *end++ = '+';
    memcpy(end, name, strlen(name) + 1);
}

void fz_job_command(struct fz_job *job, const char *name, enum fz_op op, uint64_t fields) {
    if (job->status)
        return;
    if (!job->draft.request_words) {
        job->draft.tag = ++job->device->tag;
        append_word(job, fz_job_header(job->draft.tag));
    }
    append_word(job, fz_put(FZ_COMMAND_OP, op) | fields);
    if (job->call->report && job->call->report->events)
        add_name(&job->draft, name);
}

void fz_job_send(struct fz_job *job, const void *data, size_t bytes) {
    const size_t rest = bytes % FZ_WORD_BYTES;
    append(job, data, bytes / FZ_WORD_BYTES);
    if (rest) {
        uint64_t last = 0;
        memcpy(&last, (const uint8_t *)data + bytes - rest, rest);
        append(job, &last, 1);
        fz_wipe(&last, sizeof last);
    }
}

void fz_job_secret(struct fz_job *job, const fz_entry *secret, size_t stride, size_t columns) {
    const size_t row_words = fz_words_for(columns * sizeof *secret);
    fz_job_command(job, "secret", FZ_OP_SECRET,
                   fz_put(FZ_COMMAND_PACKED, 1) |
                       fz_put(FZ_COMMAND_SIZE, row_words * FZ_WORD_ENTRIES));
    uint64_t *end = extend(job, FZ_SECRET_ROWS / 2 * row_words);
    if (end)
        job->draft.sum =
            fz_pack_secret_and_sum(job->device->cpu, end, secret, stride, columns, job->draft.sum);
}

void fz_job_receive(struct fz_job *job, void *to, size_t bytes) {
    struct fz_draft *draft = &job->draft;
    const size_t words = fz_words_for(bytes);
    if (!fits(job, words, FZ_MAX_OUTPUT_WORDS - draft->output_words, "words in its reply") ||
        !fits(job, 1, FZ_MAX_OUTPUTS - draft->output_count, "outputs"))
        return;
    draft->outputs[draft->output_count++] = (struct fz_output){to, bytes};
    draft->output_words += words;
}

/* ---- Replies ---- */

/* How a reply ends. */
struct ending {
    size_t words; /* of the whole reply, or 0 if there is no sound one */
    uint64_t check, trailer[FZ_TRAILER_WORDS];
};

static const char *reason(uint32_t status) {
    static const char *const REASONS[] = {
        [FZ_WIRE_BAD_HEADER] = "its header has the wrong magic or version",
        [FZ_WIRE_UNKNOWN_OP] = "a command is unknown",
        [FZ_WIRE_OUT_OF_RANGE] = "a field, a secret's entry or the reply's length is out of range",
        [FZ_WIRE_UNSUPPORTED] = "this fabric lacks that source of A",
        [FZ_WIRE_BAD_SEQUENCE] = "its commands are out of sequence",
        [FZ_WIRE_TRUNCATED] = "it is truncated",
        [FZ_WIRE_OVERLONG] = "it goes on after END",
    };
    return status < sizeof REASONS / sizeof *REASONS ? REASONS[status] : "unknown reason";
}

static fz_status check_trailer(const uint64_t *trailer, size_t words, uint32_t tag,
                               fz_report *report) {
    const uint64_t first = trailer[0];
    const uint64_t last = trailer[FZ_TRAILER_WORDS - 1];
    const uint32_t status = fz_get(first, FZ_TRAILER_STATUS);
    if (fz_get(last, FZ_TRAILER_MAGIC) != FZ_WIRE_MAGIC)
        return fz_fail(report, FZ_ERROR_PROTOCOL,
                       "the reply has no trailer: the fabric holds another design, or the CPU "
                       "does not see what the DMA wrote");
    if (fz_get(first, FZ_TRAILER_VERSION) != FZ_WIRE_VERSION)
        return fz_fail(report, FZ_ERROR_PROTOCOL,
                       "the fabric speaks protocol version %u, and this library version %d",
                       fz_get(first, FZ_TRAILER_VERSION), FZ_WIRE_VERSION);
    if (fz_get(last, FZ_TRAILER_LENGTH) != words)
        return fz_fail(report, FZ_ERROR_PROTOCOL, "the fabric sent %u words, but %zu arrived",
                       fz_get(last, FZ_TRAILER_LENGTH), words);
    if (status != FZ_WIRE_BAD_HEADER && fz_get(first, FZ_TRAILER_TAG) != tag)
        return fz_fail(report, FZ_ERROR_PROTOCOL, "the reply is stale: its tag is another job's");
    if (status != FZ_WIRE_OK)
        return fz_fail(report, FZ_ERROR_REJECTED, "the fabric refused the request: %s",
                       reason(status));
    return FZ_OK;
}

static fz_cycles cycles_of(const uint64_t *trailer) {
    fz_cycles cycles = {
        .fabric = fz_get(trailer[FZ_TRAILER_WORDS - 1], FZ_TRAILER_CYCLES),
        .matrix = fz_activity_cycles(trailer, FZ_ACTIVITY_MATRIX),
        .noise = fz_activity_cycles(trailer, FZ_ACTIVITY_NOISE),
        .hash = fz_activity_cycles(trailer, FZ_ACTIVITY_HASH),
        .send = fz_activity_cycles(trailer, FZ_ACTIVITY_SEND),
        .receive = fz_activity_cycles(trailer, FZ_ACTIVITY_RECEIVE),
    };
    cycles.compute = cycles.matrix + cycles.noise + cycles.hash;
    cycles.transfer = cycles.fabric - cycles.compute;
    cycles.stall = cycles.transfer - cycles.send - cycles.receive;
    return cycles;
}

static void note(const struct fz_job *job, const struct fz_exchange *done, const uint64_t *trailer,
                 uint64_t start_ns) {
    fz_event event = {
        .is_job = 1,
        .start_ns = start_ns,
        .duration_ns = done->device_ns ? done->device_ns : fz_now_ns() - start_ns,
        .bytes_to_fabric = (uint64_t)done->request_words * FZ_WORD_BYTES,
        .bytes_from_fabric = (uint64_t)done->reply_words * FZ_WORD_BYTES,
    };
    memcpy(event.name, job->draft.name, sizeof event.name);
    if (job->device->transport->counts_cycles)
        event.cycles = cycles_of(trailer);
    fz_note_job(job->call, &event);
}

static void reset(struct fz_transport *transport) {
    if (transport->reset)
        transport->reset(transport);
}

/* If `crowded`, a reply of the greatest length has its check in place of two counters. */
static void exchange(struct fz_job *job, size_t reply_limit, bool crowded, struct ending *ending) {
    struct fz_transport *transport = job->device->transport;
    fz_report *report = job->call->report;
    struct fz_exchange done = {.request_words = job->draft.request_words,
                               .reply_limit = reply_limit};
    if (job->status)
        return;
    job->dirty_reply = larger(job->dirty_reply, reply_limit);

    const uint64_t start_ns = report ? fz_now_ns() : 0;
    job->status = transport->exchange(transport, &done, report);
    if (job->status)
        return;
    if (done.reply_words >= FZ_TRAILER_WORDS)
        memcpy(ending->trailer, transport->reply + done.reply_words - FZ_TRAILER_WORDS,
               sizeof ending->trailer);
    job->status = check_trailer(ending->trailer, done.reply_words, job->draft.tag, report);
    if (job->status == FZ_ERROR_PROTOCOL) {
        reset(transport);
        return;
    }
    ending->words = done.reply_words;
    if (crowded && ending->words == FZ_MAX_REPLY_WORDS) {
        ending->check = ending->trailer[FZ_CROWDED_CHECK_WORD];
        ending->trailer[FZ_CROWDED_CHECK_WORD] = 0;
    }
    if (report)
        note(job, &done, ending->trailer, start_ns);
}

/* Returns the sum of the output. */
static uint64_t deliver(const struct fz_job *job) {
    const struct fz_cpu *cpu = job->device->cpu;
    const uint64_t *next = job->device->transport->reply;
    uint64_t sum = 0;
    for (size_t i = 0; i < job->draft.output_count; i++) {
        const struct fz_output *output = &job->draft.outputs[i];
        const size_t words = output->bytes / FZ_WORD_BYTES;
        const size_t rest = output->bytes % FZ_WORD_BYTES;
        sum = fz_copy_and_sum(cpu, output->to, next, words, sum);
        next += words;
        if (rest) {
            uint64_t last = 0;
            sum = fz_copy_and_sum(cpu, &last, next++, 1, sum);
            memcpy(output->to + output->bytes - rest, &last, rest);
            fz_wipe(&last, sizeof last);
        }
    }
    return sum;
}

static void verify(struct fz_job *job, uint64_t output_sum, uint64_t check) {
    const uint64_t difference = fz_check_step(output_sum, job->draft.sum) ^ check;
    bool damaged = (uint32_t)(difference | difference >> 32) != 0;
    FZ_DECLASSIFY(damaged);
    if (!damaged)
        return;
    job->status = fz_fail(job->call->report, FZ_ERROR_PROTOCOL,
                          "the job failed its check: it was damaged on its way to or from the "
                          "fabric, perhaps by a stale cache line");
    reset(job->device->transport);
}

bool fz_job_run(struct fz_job *job) {
    const size_t output_words = job->draft.output_words;
    const bool crowded = output_words == FZ_MAX_OUTPUT_WORDS;
    const size_t expected = output_words + (crowded ? 0 : 1) + FZ_TRAILER_WORDS;
    struct ending ending = {0};

    append_word(job, fz_put(FZ_COMMAND_OP, FZ_OP_CHECKED_END));
    exchange(job, expected, crowded, &ending);
    if (!job->status && ending.words != expected)
        job->status = fz_fail(job->call->report, FZ_ERROR_PROTOCOL,
                              "the reply has %zu words instead of %zu", ending.words, expected);
    if (!job->status) {
        const uint64_t sum = deliver(job);
        verify(job, sum, crowded ? ending.check : job->device->transport->reply[output_words]);
    }
    fz_wipe(&ending, sizeof ending);
    forget_draft(job);
    return !job->status;
}

size_t fz_job_run_raw(struct fz_job *job, uint64_t *reply, size_t capacity, const uint64_t *request,
                      size_t words) {
    const bool checked = fz_get(request[words - 1], FZ_COMMAND_OP) == FZ_OP_CHECKED_END;
    struct ending ending = {0};
    job->draft.tag = (uint16_t)fz_get(request[0], FZ_HEADER_TAG);
    job->raw = true;
    add_name(&job->draft, "raw");
    append(job, request, words);
    exchange(job, FZ_MAX_REPLY_WORDS, checked, &ending);
    words = ending.words;
    fz_wipe(&ending, sizeof ending);
    if (words > capacity) {
        job->status =
            fz_fail(job->call->report, FZ_ERROR_LENGTH,
                    "the reply has %zu words, but there is room for %zu", words, capacity);
        return 0;
    }
    if (words)
        memcpy(reply, job->device->transport->reply, words * FZ_WORD_BYTES);
    return words;
}
