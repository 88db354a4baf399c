#include "job.h"

#include <string.h>

enum { HEADER_WORDS = 1 };

static size_t words_for(size_t bytes) {
    return (bytes + FZ_WORD_BYTES - 1) / FZ_WORD_BYTES;
}
static size_t larger(size_t a, size_t b) {
    return a > b ? a : b;
}

static void start_request(struct fz_job *job) {
    job->request_words = HEADER_WORDS;
    job->output_words = 0;
    job->name[0] = '\0';
}

void fz_job_start(struct fz_job *job, fz_device *device, struct fz_call *call) {
    *job = (struct fz_job){.device = device, .call = call};
    start_request(job);
}

fz_status fz_job_finish(struct fz_job *job) {
    struct fz_transport *transport = job->device->transport;
    const size_t request_words = larger(job->dirty_request, job->request_words);
    fz_wipe(transport->request, request_words * FZ_WORD_BYTES);
    fz_wipe(transport->reply, job->dirty_reply * FZ_WORD_BYTES);
    const fz_status wiped = transport->wiped ? transport->wiped(transport, request_words,
                                                                job->dirty_reply, job->call->report)
                                             : FZ_OK;
    return job->status ? job->status : wiped;
}

/* ---- Replies ---- */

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

static fz_status check_trailer(const uint64_t *reply, size_t words, uint32_t tag,
                               fz_report *report) {
    if (words < FZ_TRAILER_WORDS || fz_get(reply[words - 1], FZ_TRAILER_MAGIC) != FZ_WIRE_MAGIC)
        return fz_fail(report, FZ_ERROR_PROTOCOL,
                       "the reply has no trailer: the fabric holds another design, or the CPU "
                       "does not see what the DMA wrote");
    const uint64_t first = reply[words - FZ_TRAILER_WORDS];
    const uint32_t status = fz_get(first, FZ_TRAILER_STATUS);
    if (fz_get(first, FZ_TRAILER_VERSION) != FZ_WIRE_VERSION)
        return fz_fail(report, FZ_ERROR_PROTOCOL,
                       "the fabric speaks protocol version %u, and this library version %d",
                       fz_get(first, FZ_TRAILER_VERSION), FZ_WIRE_VERSION);
    if (fz_get(reply[words - 1], FZ_TRAILER_LENGTH) != words)
        return fz_fail(report, FZ_ERROR_PROTOCOL, "the fabric sent %u words, but %zu arrived",
                       fz_get(reply[words - 1], FZ_TRAILER_LENGTH), words);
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

static void note(const struct fz_job *job, const struct fz_exchange *done, uint64_t start_ns) {
    const struct fz_transport *transport = job->device->transport;
    fz_event event = {
        .is_job = 1,
        .start_ns = start_ns,
        .duration_ns = done->device_ns ? done->device_ns : fz_now_ns() - start_ns,
        .bytes_to_fabric = (uint64_t)done->request_words * FZ_WORD_BYTES,
        .bytes_from_fabric = (uint64_t)done->reply_words * FZ_WORD_BYTES,
    };
    memcpy(event.name, job->name, strlen(job->name));
    if (transport->counts_cycles)
        event.cycles = cycles_of(transport->reply + done->reply_words - FZ_TRAILER_WORDS);
    fz_note_job(job->call, &event);
}

/* Returns the length of the reply, or 0 if there is no sound one. */
static size_t send(struct fz_job *job, size_t reply_limit) {
    struct fz_transport *transport = job->device->transport;
    fz_report *report = job->call->report;
    struct fz_exchange exchange = {.request_words = job->request_words, .reply_limit = reply_limit};
    job->dirty_request = larger(job->dirty_request, job->request_words);
    if (job->status)
        return 0;
    job->dirty_reply = larger(job->dirty_reply, reply_limit);

    const uint32_t tag = fz_get(transport->request[0], FZ_HEADER_TAG);
    const uint64_t start_ns = report ? fz_now_ns() : 0;
    job->status = transport->exchange(transport, &exchange, report);
    if (job->status)
        return 0;
    job->status = check_trailer(transport->reply, exchange.reply_words, tag, report);
    if (job->status == FZ_ERROR_PROTOCOL) {
        if (transport->reset)
            transport->reset(transport);
        return 0;
    }
    if (report)
        note(job, &exchange, start_ns);
    return exchange.reply_words;
}

bool fz_job_run(struct fz_job *job) {
    uint64_t *request = job->device->transport->request;
    request[0] = fz_put(FZ_HEADER_MAGIC, FZ_WIRE_MAGIC) |
                 fz_put(FZ_HEADER_VERSION, FZ_WIRE_VERSION) |
                 fz_put(FZ_HEADER_TAG, ++job->device->tag);
    request[job->request_words++] = fz_put(FZ_COMMAND_OP, FZ_OP_END);

    const size_t expected = job->output_words + FZ_TRAILER_WORDS;
    const size_t words = send(job, expected);
    if (!job->status && words != expected)
        job->status = fz_fail(job->call->report, FZ_ERROR_PROTOCOL,
                              "the reply has %zu words instead of %zu", words, expected);
    start_request(job);
    return !job->status;
}

size_t fz_job_run_raw(struct fz_job *job, const uint64_t *request, size_t words) {
    memcpy(job->device->transport->request, request, words * FZ_WORD_BYTES);
    job->request_words = words;
    strcpy(job->name, "raw");
    return send(job, FZ_MAX_REPLY_WORDS);
}

/* ---- Commands ---- */

struct command {
    void *payload;
    const void *output;
};

/* A run of like commands is named once. */
static void add_name(struct fz_job *job, const char *name) {
    char *end = job->name + strlen(job->name);
    const char *plus = strrchr(job->name, '+');
    const size_t room = sizeof job->name - (size_t)(end - job->name);
    if (strcmp(plus ? plus + 1 : job->name, name) == 0 || strlen(name) + 2 > room)
        return;
    if (end != job->name)
        *end++ = '+';
    memcpy(end, name, strlen(name) + 1);
}

static struct command add(struct fz_job *job, const char *name, enum fz_op op, uint64_t fields,
                          size_t payload_bytes, size_t output_words) {
    const struct fz_transport *transport = job->device->transport;
    uint64_t *command = transport->request + job->request_words;
    const size_t payload_words = words_for(payload_bytes);
    const struct command added = {command + 1, transport->reply + job->output_words};

    command[payload_words] = 0; /* the payload's padding */
    command[0] = fz_put(FZ_COMMAND_OP, op) | fields;
    job->request_words += 1 + payload_words;
    job->output_words += output_words;
    if (job->call->report && job->call->report->events)
        add_name(job, name);
    return added;
}

const uint64_t *fz_job_identify(struct fz_job *job) {
    return add(job, "identify", FZ_OP_IDENTIFY, 0, 0, FZ_IDENTITY_WORDS).output;
}

const void *fz_job_shake(struct fz_job *job, uint64_t fields, const struct fz_bytes *parts,
                         size_t count, size_t out_bytes) {
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += parts[i].length;
    const size_t words = words_for(out_bytes);
    const struct command command =
        add(job, fz_get(fields, FZ_COMMAND_SAMPLED) ? "noise" : "shake", FZ_OP_SHAKE,
            fields | fz_put(FZ_COMMAND_SIZE, size) | fz_put(FZ_COMMAND_COUNT, words), size, words);

    uint8_t *payload = command.payload;
    for (size_t i = 0; i < count; i++) {
        memcpy(payload, parts[i].data, parts[i].length);
        payload += parts[i].length;
    }
    return command.output;
}

const fz_entry *fz_job_sample(struct fz_job *job, enum fz_set set, const fz_entry *random,
                              size_t count) {
    const size_t bytes = count * sizeof *random;
    const size_t words = words_for(bytes);
    const struct command command =
        add(job, "sample", FZ_OP_SAMPLE,
            fz_put(FZ_COMMAND_SET, set) | fz_put(FZ_COMMAND_COUNT, words), bytes, words);
    memcpy(command.payload, random, bytes);
    return command.output;
}

/* AS needs all of the secret; S'A only the columns that meet these rows of A. */
static void add_secret(struct fz_job *job, const struct fz_product *product, size_t first,
                       size_t rows) {
    const bool whole = product->op == FZ_OP_AS;
    const size_t row_bytes = (whole ? product->secret_columns : rows) * sizeof(fz_entry);
    const size_t row_words = words_for(row_bytes);
    const uint64_t fields = fz_put(FZ_COMMAND_SET, product->set) |
                            fz_put(FZ_COMMAND_SIZE, (uint64_t)row_words * FZ_WORD_ENTRIES);
    uint64_t *row =
        add(job, "secret", FZ_OP_SECRET, fields, FZ_NBAR * row_words * FZ_WORD_BYTES, 0).payload;
    for (size_t i = 0; i < FZ_NBAR; i++, row += row_words) {
        row[row_words - 1] = 0;
        memcpy(row, product->secret + i * product->secret_columns + (whole ? 0 : first), row_bytes);
    }
}

static void *add_product(struct fz_job *job, struct fz_product *product, uint64_t fields,
                         size_t first, size_t rows, size_t payload_bytes) {
    const bool as = product->op == FZ_OP_AS;
    const size_t entries = FZ_NBAR * (as ? rows : FZ_SET_N[product->set]);
    if (product->secret)
        add_secret(job, product, first, rows);
    const struct command command =
        add(job, as ? "as" : "sa", product->op,
            fields | fz_put(FZ_COMMAND_SET, product->set) | fz_put(FZ_COMMAND_COUNT, rows),
            payload_bytes, entries / FZ_WORD_ENTRIES);
    product->output = command.output;
    return command.payload;
}

void fz_job_product_of_seed(struct fz_job *job, struct fz_product *product, enum fz_source source,
                            const uint8_t *seed, size_t rows) {
    const uint64_t fields = fz_put(FZ_COMMAND_SOURCE, source);
    if (seed)
        memcpy(add_product(job, product, fields, 0, rows, FZ_SEED_A_BYTES), seed, FZ_SEED_A_BYTES);
    else
        add_product(job, product, fields | fz_put(FZ_COMMAND_CHAINED, FZ_SEED_WORDS), 0, rows, 0);
}

fz_entry *fz_job_product_of_rows(struct fz_job *job, struct fz_product *product, size_t first,
                                 size_t rows) {
    return add_product(job, product, fz_put(FZ_COMMAND_SOURCE, FZ_SOURCE_HOST), first, rows,
                       rows * FZ_SET_N[product->set] * sizeof(fz_entry));
}

size_t fz_slice_rows(size_t n) {
    const size_t framing = HEADER_WORDS + 3; /* SECRET, the product and END */
    const size_t rows = (FZ_MAX_REQUEST_WORDS - framing) / (n / FZ_WORD_ENTRIES) - FZ_NBAR;
    return rows - rows % FZ_ROW_GROUP;
}

void fz_product_collect(const struct fz_job *job, const struct fz_product *product, size_t first,
                        size_t rows) {
    const struct fz_cpu *cpu = job->device->cpu;
    if (product->op == FZ_OP_AS) {
        fz_entry *sum = product->sum + first * FZ_NBAR;
        fz_add(cpu, sum, sum, product->output, rows * FZ_NBAR);
    } else {
        fz_add_fabric_order(cpu, product->sum, product->output, FZ_SET_N[product->set]);
    }
}
