/* The user-space driver of an AXI DMA in direct-register mode (AMD PG021), on any port. It polls.
 */
#include "dma.h"

#include <stdatomic.h>
#include <string.h>

#include "kem/report.h"

enum channel { MM2S = 0x00, S2MM = 0x30 };
enum dma_register { DMACR = 0x00, DMASR = 0x04, ADDRESS = 0x18, LENGTH = 0x28 };
enum control { RUN = 1 << 0, RESET = 1 << 2 };
enum state {
    HALTED = 1 << 0,
    IDLE = 1 << 1,
    SCATTER_GATHER = 1 << 3,
    INTERNAL_ERROR = 1 << 4,
    SLAVE_ERROR = 1 << 5,
    DECODE_ERROR = 1 << 6,
    ERRORS = INTERNAL_ERROR | SLAVE_ERROR | DECODE_ERROR
};

enum {
    WORD = sizeof(uint64_t),
    WIDEST_LENGTH_BITS = 26,
    /* Every job of a working fabric ends within the spin, unless the fabric is very small. */
    SPIN_NS = 5000000,
    NAP_NS = 100000
};

_Static_assert(FZ_PORT_REQUEST_BYTES == FZ_MAX_REQUEST_WORDS * WORD, "ports must fit a request");
_Static_assert(FZ_PORT_REPLY_BYTES == FZ_MAX_REPLY_WORDS * WORD, "ports must fit a reply");

/* A sequence of accesses. After the first failure they do nothing, and reads give zero. */
struct access {
    const struct fz_dma *dma;
    fz_report *report;
    fz_status status;
};

static void port_did(struct access *io, fz_status status) {
    const fz_port *port = &io->dma->port;
    if (!status)
        return;
    const char *cause = port->last_error ? port->last_error(port->context) : NULL;
    io->status = fz_fail(io->report, status, "%s", cause && *cause ? cause : fz_strerror(status));
}

/* Orders accesses to the buffers against those to the registers. On ARM the usual fence covers only
 * the processors, and not the fabric. */
static void barrier(void) {
#if defined(__arm__) || defined(__aarch64__)
    __asm__ volatile("dsb sy" : : : "memory");
#else
    atomic_thread_fence(memory_order_seq_cst);
#endif
}

static uint32_t get(struct access *io, enum channel channel, enum dma_register offset) {
    const fz_port *port = &io->dma->port;
    const uint32_t at = (uint32_t)channel + offset;
    uint32_t value = 0;
    if (io->status)
        return 0;
    if (port->registers)
        value = port->registers[at / sizeof value];
    else
        port_did(io, port->read32(port->context, at, &value));
    barrier();
    return io->status ? 0 : value;
}

static void put(struct access *io, enum channel channel, enum dma_register offset, uint32_t value) {
    const fz_port *port = &io->dma->port;
    const uint32_t at = (uint32_t)channel + offset;
    if (io->status)
        return;
    barrier();
    if (port->registers)
        port->registers[at / sizeof value] = value;
    else
        port_did(io, port->write32(port->context, at, value));
}

static void flush(struct access *io, fz_buffer_id buffer, size_t bytes) {
    const fz_port *port = &io->dma->port;
    if (!io->status && bytes && port->sync_to_device)
        port_did(io, port->sync_to_device(port->context, buffer, bytes));
}

static void invalidate(struct access *io, fz_buffer_id buffer, size_t bytes) {
    const fz_port *port = &io->dma->port;
    if (!io->status && bytes && port->sync_from_device)
        port_did(io, port->sync_from_device(port->context, buffer, bytes));
}

static void transfer(struct access *io, enum channel channel, fz_buffer_id buffer, size_t bytes) {
    put(io, channel, ADDRESS, (uint32_t)io->dma->port.buffers[buffer].bus_address);
    put(io, channel, LENGTH, (uint32_t)bytes);
}

/* Lets the port advance. Returns whether it has given up on the device. */
static bool advance(struct access *io) {
    const fz_port *port = &io->dma->port;
    const fz_status status = port->wait && !io->status ? port->wait(port->context) : FZ_OK;
    if (status == FZ_ERROR_TIMEOUT)
        return true;
    port_did(io, status);
    return false;
}

/* Returns false on a timeout. The last poll comes after the deadline, so that a process that was
 * suspended does not blame the device. */
static bool await(struct access *io, bool (*done)(struct access *)) {
    const uint64_t timeout_ns = io->dma->timeout_ms * UINT64_C(1000000);
    uint64_t start = 0;
    for (bool late = false;;) {
        late |= advance(io);
        if (done(io) || io->status)
            return true;
        if (late)
            return false;
        const uint64_t now = fz_now_ns();
        start = start ? start : now;
        late = now - start >= timeout_ns;
        if (now - start > SPIN_NS && !io->dma->transport.simulated)
            fz_sleep_ns(NAP_NS);
    }
}

static bool reset_done(struct access *io) {
    return !((get(io, MM2S, DMACR) | get(io, S2MM, DMACR)) & RESET);
}

static bool running(struct access *io) {
    return !((get(io, MM2S, DMASR) | get(io, S2MM, DMASR)) & HALTED);
}

/* A soft reset through either channel resets both, and the block design passes it to the kernel. */
static void reset(struct access *io) {
    put(io, MM2S, DMACR, RESET);
    if (!reset_done(io) && !await(io, reset_done))
        io->status = fz_fail(io->report, FZ_ERROR_TIMEOUT,
                             "the DMA does not come out of reset: is the fabric's clock running?");
}

static void restart(struct access *io) {
    reset(io);
    put(io, S2MM, DMACR, RUN);
    put(io, MM2S, DMACR, RUN);
    if (!running(io) && !await(io, running))
        io->status = fz_fail(io->report, FZ_ERROR_TIMEOUT, "the DMA stays halted after a reset");
}

/* At once rather than before the next job, so that the kernel wipes itself and DMA writes stop. */
static void recover(struct fz_transport *transport) {
    struct fz_dma *dma = (struct fz_dma *)transport;
    struct access io = {.dma = dma};
    restart(&io);
    dma->ready = !io.status;
}

static const char *cause_of_halt(enum channel channel, uint32_t state) {
    if (state & DECODE_ERROR)
        return "decode error (no memory answers at the buffer's address)";
    if (state & SLAVE_ERROR)
        return "slave error (the memory refused an access)";
    if (state & INTERNAL_ERROR)
        return channel == S2MM ? "internal error (the reply outran its buffer, or lacks TLAST)"
                               : "internal error (the length was not accepted)";
    return "halt (was the overlay reloaded, or is another program using the DMA?)";
}

/* An error in AMD's core halts both channels, so a halt is the cause only if neither shows an
 * error. Both are read again, since the error may have come between the two reads of a poll. */
static void explain_halt(struct access *io) {
    const uint32_t mm2s = get(io, MM2S, DMASR);
    const uint32_t s2mm = get(io, S2MM, DMASR);
    const uint32_t sign = (mm2s | s2mm) & ERRORS ? ERRORS : HALTED;
    const enum channel channel = mm2s & sign ? MM2S : S2MM;
    const uint32_t state = channel == MM2S ? mm2s : s2mm;
    if (!io->status)
        io->status =
            fz_fail(io->report, FZ_ERROR_DEVICE, "DMA %s %s; DMASR is 0x%08x",
                    channel == MM2S ? "MM2S" : "S2MM", cause_of_halt(channel, state), state);
}

static bool job_done(struct access *io) {
    const uint32_t mm2s = get(io, MM2S, DMASR);
    const uint32_t s2mm = get(io, S2MM, DMASR);
    if ((mm2s | s2mm) & (HALTED | ERRORS))
        explain_halt(io);
    return mm2s & s2mm & IDLE;
}

static void await_job(struct access *io) {
    if (await(io, job_done))
        return;
    const fz_port *port = &io->dma->port;
    const bool may_know = io->dma->transport.simulated && port->last_error;
    const char *obstacle = may_know ? port->last_error(port->context) : NULL;
    if (obstacle && *obstacle) {
        io->status = fz_fail(io->report, FZ_ERROR_TIMEOUT, "the kernel is stuck: %s", obstacle);
        return;
    }
    const uint32_t mm2s = get(io, MM2S, DMASR);
    const uint32_t s2mm = get(io, S2MM, DMASR);
    io->status =
        fz_fail(io->report, FZ_ERROR_TIMEOUT,
                "the job timed out (limit %u ms): %s; DMASR is 0x%08x (MM2S), 0x%08x (S2MM). "
                "A fabric that finds a flipped bit stops like this; the next job starts afresh",
                io->dma->timeout_ms,
                mm2s & IDLE ? "the request was sent, but no reply ended in TLAST"
                            : "the fabric did not take the whole request",
                mm2s, s2mm);
}

static fz_status exchange(struct fz_transport *transport, struct fz_exchange *job,
                          fz_report *report) {
    struct fz_dma *dma = (struct fz_dma *)transport;
    struct access io = {dma, report, FZ_OK};
    if (!dma->ready)
        restart(&io);

    flush(&io, FZ_BUFFER_REQUEST, job->request_words * WORD);
    /* Receive is armed first: the kernel replies while it is still reading. */
    transfer(&io, S2MM, FZ_BUFFER_REPLY, job->reply_limit * WORD);
    transfer(&io, MM2S, FZ_BUFFER_REQUEST, job->request_words * WORD);
    await_job(&io);

    const uint32_t received = get(&io, S2MM, LENGTH);
    if (received % WORD || received > job->reply_limit * WORD)
        io.status = fz_fail(report, FZ_ERROR_PROTOCOL,
                            "the DMA received %u bytes, which is not up to %zu whole words",
                            received, job->reply_limit);
    invalidate(&io, FZ_BUFFER_REPLY, received);
    job->reply_words = received / WORD;

    dma->ready = true;
    if (io.status)
        recover(transport);
    return io.status;
}

/* The reply's flush also keeps dirty cache lines from being written over the next reply. */
static fz_status wiped(struct fz_transport *transport, size_t request_words, size_t reply_words,
                       fz_report *report) {
    struct access request = {(struct fz_dma *)transport, report, FZ_OK};
    struct access reply = request;
    flush(&request, FZ_BUFFER_REQUEST, request_words * WORD);
    flush(&reply, FZ_BUFFER_REPLY, reply_words * WORD);
    return request.status ? request.status : reply.status;
}

/* Nothing is in flight, and by now the fabric may hold another design: touch no register. */
static void close_dma(struct fz_transport *transport) {
    fz_port_close(&((struct fz_dma *)transport)->port);
}

/* A length register drops the bits that it lacks. Writing it starts nothing on a halted channel. */
static void check_length_register(struct access *io) {
    put(io, MM2S, LENGTH, (1U << WIDEST_LENGTH_BITS) - 1);
    const uint32_t longest = get(io, MM2S, LENGTH);
    if (!io->status && longest < FZ_PORT_REQUEST_BYTES)
        io->status = fz_fail(io->report, FZ_ERROR_UNSUPPORTED,
                             "the DMA has a %d-bit length register, too short for a job: build the "
                             "overlay with c_sg_length_width = %d",
                             __builtin_popcount(longest), WIDEST_LENGTH_BITS);
}

static fz_status start(struct fz_transport *transport, fz_report *report) {
    struct fz_dma *dma = (struct fz_dma *)transport;
    struct access io = {dma, report, FZ_OK};
    if (get(&io, MM2S, DMASR) & SCATTER_GATHER)
        return fz_fail(report, FZ_ERROR_UNSUPPORTED,
                       "the DMA uses scatter-gather: build the overlay with c_include_sg = 0");
    reset(&io);
    check_length_register(&io);
    restart(&io);
    memset(dma->transport.request, 0, FZ_PORT_REQUEST_BYTES);
    memset(dma->transport.reply, 0, FZ_PORT_REPLY_BYTES);
    flush(&io, FZ_BUFFER_REQUEST, FZ_PORT_REQUEST_BYTES);
    flush(&io, FZ_BUFFER_REPLY, FZ_PORT_REPLY_BYTES);
    dma->ready = true;
    return io.status;
}

static bool usable(const fz_buffer *buffer, size_t bytes) {
    return buffer->data && buffer->size >= bytes && (uintptr_t)buffer->data % WORD == 0 &&
           buffer->bus_address % WORD == 0 && buffer->bus_address <= (UINT64_C(1) << 32) - bytes;
}

static fz_status check_port(const fz_port *port, fz_report *report) {
    if (port->size < FZ_SMALLEST_PORT || !(port->registers || (port->read32 && port->write32)))
        return fz_fail(report, FZ_ERROR_ARGUMENT,
                       "the port lacks its size, or a way to its registers");
    if (!usable(&port->buffers[FZ_BUFFER_REQUEST], FZ_PORT_REQUEST_BYTES) ||
        !usable(&port->buffers[FZ_BUFFER_REPLY], FZ_PORT_REPLY_BYTES))
        return fz_fail(
            report, FZ_ERROR_ARGUMENT,
            "the port's buffers must hold %d and %d bytes, at multiples of 8 below 4 GiB",
            FZ_PORT_REQUEST_BYTES, FZ_PORT_REPLY_BYTES);
    return FZ_OK;
}

fz_status fz_dma_open(struct fz_dma *dma, const fz_port *given, uint32_t timeout_ms,
                      fz_report *report) {
    fz_port whole = {0};
    memcpy(&whole, given, given->size < sizeof whole ? given->size : sizeof whole);
    const fz_port *port = &whole;
    const fz_status status = check_port(port, report);
    if (status)
        return status;
    const bool simulated = port->flags & FZ_PORT_SIMULATED;
    const uint32_t default_ms = simulated ? FZ_SIMULATED_TIMEOUT_MS : FZ_DEFAULT_TIMEOUT_MS;
    *dma = (struct fz_dma){
        .transport = {.request = port->buffers[FZ_BUFFER_REQUEST].data,
                      .reply = port->buffers[FZ_BUFFER_REPLY].data,
                      .counts_cycles = port->flags & FZ_PORT_COUNTS_CYCLES,
                      .simulated = simulated,
                      .clock_hz = (uint32_t)port->clock_hz,
                      .shared_by_fork = !simulated,
                      .exchange = exchange,
                      .wiped = wiped,
                      .reset = recover,
                      .reconnect = start,
                      .close = close_dma},
        .port = whole,
        .timeout_ms = timeout_ms ? timeout_ms : default_ms,
    };
    return start(&dma->transport, report);
}
