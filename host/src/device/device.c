#include "device.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "job.h"

enum { KNOWN_FLAGS = FZ_SMALL_MEMORY | FZ_MASKING | FZ_VERIFY_KEYGEN, LARGEST_CONFIG = 4096 };
enum { HOLDER_POLL_NS = 100000, HOLDER_POLLS = 20000 };

static fz_status read_config(fz_config *config, const fz_config *given, fz_report *report) {
    *config = (fz_config)FZ_CONFIG_INIT;
    if (!given)
        return FZ_OK;
    if (given->size < sizeof *config || given->size > LARGEST_CONFIG)
        return fz_fail(report, FZ_ERROR_ARGUMENT,
                       "the fz_config does not start from FZ_CONFIG_INIT");
    *config = *given;

    /* To ignore a setting from a later version could leave a countermeasure off unnoticed. */
    bool unknown = config->flags & ~(uint32_t)KNOWN_FLAGS;
    for (size_t i = sizeof *config; i < given->size; i++)
        unknown |= ((const uint8_t *)given)[i] != 0;
    if (unknown)
        return fz_fail(report, FZ_ERROR_UNSUPPORTED,
                       "the fz_config has a setting that libfrodozynq " FZ_VERSION
                       " does not know");
    return FZ_OK;
}

fz_status fz_opening(struct fz_call *call, fz_config *config, const fz_config *given,
                     fz_report *report) {
    const fz_status begun = fz_call_begin(call, report);
    const fz_status read = read_config(config, given, call->report);
    return begun ? begun : read;
}

static fz_status identify(fz_device *device, fz_report *report) {
    fz_report attempt = FZ_REPORT_INIT; /* keeps this job out of the caller's profile */
    struct fz_call call = {.report = &attempt};
    struct fz_job job;
    fz_job_begin(&job, device, &call);
    const uint64_t *identity = fz_job_identify(&job);
    if (fz_job_run(&job)) {
        memcpy(device->fabric, identity + 1, sizeof device->fabric - 1);
        device->info.protocol_version = FZ_WIRE_VERSION;
        device->info.lanes = fz_get(identity[0], FZ_IDENTITY_LANES);
        device->info.multipliers = fz_get(identity[0], FZ_IDENTITY_MULTIPLIERS);
        device->info.sources = fz_get(identity[0], FZ_IDENTITY_SOURCES) | 1U << FZ_SOURCE_HOST;
        device->info.uses_dsp = fz_get(identity[0], FZ_IDENTITY_USES_DSP);
    }
    const fz_status status = fz_job_end(&job);
    return status ? fz_fail(report, status, "identifying the fabric: %s", attempt.message) : FZ_OK;
}

static fz_status meet_fabric(fz_device *device, const char *expected, fz_report *report) {
    device->info.counts_cycles = device->transport->counts_cycles;
    device->info.simulated = device->transport->simulated;
    /* A reply that was left by an earlier owner is then unlikely to pass for ours. */
    device->tag = (uint16_t)(fz_now_ns() >> 10);
    device->workspace = aligned_alloc(_Alignof(struct fz_workspace), sizeof *device->workspace);
    if (!device->workspace)
        return FZ_ERROR_MEMORY;

    const fz_status status = identify(device, report);
    if (!status && expected && strncmp(expected, device->fabric, sizeof device->fabric - 1) != 0)
        return fz_fail(report, FZ_ERROR_UNSUPPORTED, "the device holds fabric %s, not %.60s",
                       device->fabric, expected);
    return status;
}

fz_status fz_device_create(fz_device **opened, const fz_config *config, fz_report *report) {
    fz_device *device = calloc(1, sizeof *device);
    if (!device) {
        fz_port_close(config->port);
        return FZ_ERROR_MEMORY;
    }
    device->cpu = fz_cpu_best();
    device->info.fabric = device->fabric;
    device->opener = getpid();
    device->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    atomic_init(&device->references, 1);

    fz_status status = fz_backend_open(&device->transport, &device->info.backend, config, report);
    if (!status && device->transport)
        status = meet_fabric(device, config->fabric, report);
    if (!status)
        status = fz_self_test(device, report);
    if (status)
        fz_device_close(device);
    else
        *opened = device;
    return status;
}

fz_status fz_device_open(fz_device **device, const fz_config *given, fz_report *report) {
    struct fz_call call;
    fz_config config;
    fz_status status = fz_opening(&call, &config, given, report);
    if (device)
        *device = NULL;
    else
        status = fz_fail(call.report, FZ_ERROR_ARGUMENT, "the place for the handle is NULL");
    if (status)
        fz_port_close(config.port);
    else
        status = fz_device_create(device, &config, call.report);
    return fz_call_end(&call, status);
}

fz_device *fz_device_share(fz_device *device) {
    atomic_fetch_add(&device->references, 1);
    return device;
}

static bool belongs_to_parent(const fz_device *device) {
    return device->transport->shared_by_fork && getpid() != device->opener;
}

void fz_device_close(fz_device *device) {
    if (!device || atomic_fetch_sub(&device->references, 1) > 1)
        return;
    if (device->transport && !belongs_to_parent(device))
        device->transport->close(device->transport);
    /* A forked child may have inherited an operation in progress. */
    fz_wipe(device->workspace, sizeof *device->workspace);
    free(device->workspace);
    free(device);
}

const fz_device_info *fz_device_describe(const fz_device *device) {
    return device ? &device->info : NULL;
}

static bool same_fabric(const fz_device_info *a, const fz_device_info *b) {
    return strcmp(a->fabric, b->fabric) == 0 && a->lanes == b->lanes &&
           a->multipliers == b->multipliers && a->sources == b->sources &&
           a->uses_dsp == b->uses_dsp;
}

/* A device that comes back may hold another bitstream, so it sees no secret until it has passed the
 * checks of opening again. Those take a device's lock, so they run on a twin with its own. */
__attribute__((noinline)) static fz_status meet_again(fz_device *device, fz_report *report) {
    struct fz_transport *transport = device->transport;
    fz_device twin = {.info = device->info,
                      .cpu = device->cpu,
                      .opener = getpid(),
                      .transport = transport,
                      .workspace = device->workspace,
                      .lock = PTHREAD_MUTEX_INITIALIZER,
                      .tag = device->tag};
    twin.info.fabric = twin.fabric;
    transport->lost = false;

    fz_status status = transport->reconnect(transport, report);
    if (!status)
        status = identify(&twin, report);
    if (!status && !same_fabric(&twin.info, &device->info))
        status = fz_fail(report, FZ_ERROR_UNSUPPORTED,
                         "the device came back with another fabric, named %s: open it again",
                         twin.fabric);
    if (!status)
        status = fz_self_test(&twin, report);
    device->tag = twin.tag;
    transport->lost = status != FZ_OK;
    return status;
}

/* The holder's own deadlines bound the wait, unless a fork has left the holder behind. A holder
 * goes unnamed for an instant, which lasts for ever only if the fork fell within it. */
static bool acquire(fz_device *device, pid_t self) {
    for (int polls = 0; pthread_mutex_trylock(&device->lock) != 0; polls++) {
        const pid_t holder = device->holder;
        if (holder == self || device->opener == self)
            return pthread_mutex_lock(&device->lock) == 0;
        if (holder || polls == HOLDER_POLLS)
            return false;
        fz_sleep_ns(HOLDER_POLL_NS);
    }
    return true;
}

fz_status fz_device_lock(fz_device *device, fz_report *report) {
    if (belongs_to_parent(device))
        return fz_fail(report, FZ_ERROR_BUSY,
                       "the DMA belongs to the process that opened it, and not to a forked child");
    const pid_t self = getpid();
    if (!acquire(device, self))
        return fz_fail(report, FZ_ERROR_BUSY,
                       "the device was in use when this process was forked: open it again");
    device->holder = self;
    /* A thread that was cancelled here would keep the lock, and leave its secrets unwiped. */
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &device->holders_cancel_state);

    const fz_status status = device->transport->lost ? meet_again(device, report) : FZ_OK;
    if (status)
        fz_device_unlock(device);
    return status;
}

void fz_device_unlock(fz_device *device) {
    int cancel_state = device->holders_cancel_state;
    device->holder = 0;
    pthread_mutex_unlock(&device->lock);
    pthread_setcancelstate(cancel_state, &cancel_state);
}
