/* Meeting a fabric, and taking turns on it. */
#include <string.h>

#include "job.h"

static fz_status ask_identity(fz_device *device, uint64_t *identity, fz_report *attempt) {
    struct fz_call call = {.report = attempt};
    struct fz_job job;
    fz_job_start(&job, device, &call);
    fz_job_command(&job, "identify", FZ_OP_IDENTIFY, 0);
    fz_job_receive(&job, identity, FZ_IDENTITY_WORDS * sizeof *identity);
    fz_job_run(&job);
    return fz_job_finish(&job);
}

/* A fabric without the check rejects every job of ours, but so may a sound one that got a damaged
 * job. Asked without the check, it says which it is. */
static bool ask_unchecked(fz_device *device, uint64_t *identity) {
    const uint64_t request[] = {fz_job_header(++device->tag), fz_put(FZ_COMMAND_OP, FZ_OP_IDENTIFY),
                                fz_put(FZ_COMMAND_OP, FZ_OP_END)};
    uint64_t reply[FZ_IDENTITY_WORDS + FZ_TRAILER_WORDS] = {0};
    struct fz_call call = {0};
    struct fz_job job;
    fz_job_start(&job, device, &call);
    fz_job_run_raw(&job, reply, sizeof reply / FZ_WORD_BYTES, request,
                   sizeof request / FZ_WORD_BYTES);
    *identity = reply[0];
    return fz_job_finish(&job) == FZ_OK;
}

/* What the fabric cannot do that this library relies on, or NULL. */
static const char *missing_protection(uint64_t identity) {
    if (!fz_get(identity, FZ_IDENTITY_CHECKS))
        return "check its jobs";
    return fz_get(identity, FZ_IDENTITY_CONTAINS) ? NULL : "contain a flipped bit";
}

static fz_status identify(fz_device *device, fz_device_info *info, char *name, fz_report *report) {
    fz_report attempt = FZ_REPORT_INIT; /* keeps these jobs out of the caller's profile */
    uint64_t identity[FZ_IDENTITY_WORDS];
    const fz_status status = ask_identity(device, identity, &attempt);
    const bool known = !status || (status == FZ_ERROR_REJECTED && ask_unchecked(device, identity));
    const char *missing = known ? missing_protection(identity[0]) : NULL;
    if (missing)
        return fz_fail(report, FZ_ERROR_UNSUPPORTED,
                       "the fabric cannot %s: load the bitstream that comes with "
                       "libfrodozynq " FZ_VERSION ", or build yours again from this release",
                       missing);
    if (status)
        return fz_fail(report, status, "identifying the fabric: %s", attempt.message);

    memcpy(name, identity + 1, sizeof device->fabric - 1);
    const uint32_t sources = fz_get(identity[0], FZ_IDENTITY_SOURCES) | 1U << FZ_SOURCE_HOST;
    *info = (fz_device_info){
        .backend = device->blank.backend,
        .fabric = device->fabric,
        .protocol_version = FZ_WIRE_VERSION,
        .lanes = fz_get(identity[0], FZ_IDENTITY_LANES),
        .multipliers = fz_get(identity[0], FZ_IDENTITY_MULTIPLIERS),
        .sources = sources,
        .uses_dsp = fz_get(identity[0], FZ_IDENTITY_USES_DSP),
        .counts_cycles = device->transport->counts_cycles,
        .simulated = device->transport->simulated,
        .checks_jobs = true,
        /* With Trivium for its only generator, it could not make FrodoKEM's A. */
        .whole_kem = fz_get(identity[0], FZ_IDENTITY_KEM) & sources >> FZ_SOURCE_SHAKE,
    };
    return FZ_OK;
}

static bool same_shape(const fz_device_info *a, const fz_device_info *b) {
    return a->lanes == b->lanes && a->multipliers == b->multipliers && a->sources == b->sources &&
           a->uses_dsp == b->uses_dsp && a->whole_kem == b->whole_kem;
}

fz_status fz_device_meet(fz_device *device, fz_report *report) {
    char name[sizeof device->fabric] = "";
    fz_device_info info;
    fz_status status = identify(device, &info, name, report);
    if (status)
        return status;
    const bool has_its_name = strcmp(name, device->fabric) == 0;
    if (device->met && !(has_its_name && same_shape(&info, &device->info)))
        return fz_fail(report, FZ_ERROR_UNSUPPORTED,
                       "the device came back with another fabric, named %s: open it again", name);
    if (*device->fabric && !has_its_name)
        return fz_fail(report, FZ_ERROR_UNSUPPORTED, "the device holds fabric %s, not %s", name,
                       device->fabric);
    if (!device->met) {
        memcpy(device->fabric, name, sizeof name);
        device->info = info;
    }
    /* A device may come back at another rate. Others may be reading this, so write only a change.
     */
    if (device->info.clock_hz != device->transport->clock_hz)
        device->info.clock_hz = device->transport->clock_hz;
    status = device->untested ? FZ_OK : fz_test_fabric(device, report);
    if (!status)
        device->met = true;
    return status;
}

/* A device that comes back may hold another bitstream, or still be broken, so it sees no secret
 * until it has passed the checks of opening again. */
__attribute__((noinline)) static fz_status meet_again(fz_device *device, fz_report *report) {
    struct fz_transport *transport = device->transport;
    transport->lost = false;
    fz_status status = transport->reconnect(transport, report);
    if (!status)
        status = fz_device_meet(device, report);
    transport->lost = status != FZ_OK;
    return status;
}

bool fz_job_begin(struct fz_job *job, fz_device *device, struct fz_call *call) {
    struct fz_health_record *health = &device->health;
    const unsigned failures = health->failures;
    fz_job_start(job, device, call);
    const char *refusal = fz_lock(device->lock);
    if (refusal) {
        job->status = fz_fail(call->report, FZ_ERROR_BUSY, "%s", refusal);
        fz_note_outcome(health, job->status);
        return false;
    }
    /* Otherwise each thread in the queue would sit out a timeout of its own. */
    if (call->falls_back && health->failures != failures) {
        fz_unlock(device->lock);
        job->status = FZ_ERROR_BUSY;
        return false;
    }
    job->locked = true;
    if (device->transport->lost || (call->falls_back && health->rest_ms))
        job->status = meet_again(device, call->report);
    return !job->status;
}

fz_status fz_job_end(struct fz_job *job) {
    if (!job->locked)
        return job->status;
    const fz_status status = fz_job_finish(job);
    const bool callers_mistake = job->raw && status == FZ_ERROR_REJECTED;
    if (!callers_mistake)
        fz_note_outcome(&job->device->health, status);
    fz_unlock(job->device->lock);
    return status;
}
