/* Meeting a fabric, and taking turns on it. */
#include <string.h>

#include "job.h"

static fz_status ask_identity(fz_device *device, bool checked, uint64_t *identity,
                              fz_report *attempt) {
    struct fz_call call = {.report = attempt};
    struct fz_job job;
    fz_job_start(&job, device, &call);
    job.checked = checked;
    fz_job_command(&job, "identify", FZ_OP_IDENTIFY, 0);
    fz_job_receive(&job, identity, FZ_IDENTITY_WORDS * sizeof *identity);
    fz_job_run(&job);
    return fz_job_finish(&job);
}

/* The check stays off only if the fabric both refuses it and says that it has none, so that no one
 * damaged job can turn it off. */
static fz_status identify(fz_device *device, fz_device_info *info, char *name, fz_report *report) {
    fz_report attempt = FZ_REPORT_INIT; /* keeps these jobs out of the caller's profile */
    uint64_t identity[FZ_IDENTITY_WORDS];
    fz_status status = ask_identity(device, true, identity, &attempt);
    info->checks_jobs = !status;
    if (status == FZ_ERROR_REJECTED && ask_identity(device, false, identity, NULL) == FZ_OK &&
        !fz_get(identity[0], FZ_IDENTITY_CHECKS))
        status = FZ_OK;
    if (status)
        return fz_fail(report, status, "identifying the fabric: %s", attempt.message);

    memcpy(name, identity + 1, sizeof device->fabric - 1);
    info->protocol_version = FZ_WIRE_VERSION;
    info->lanes = fz_get(identity[0], FZ_IDENTITY_LANES);
    info->multipliers = fz_get(identity[0], FZ_IDENTITY_MULTIPLIERS);
    info->sources = fz_get(identity[0], FZ_IDENTITY_SOURCES) | 1U << FZ_SOURCE_HOST;
    info->uses_dsp = fz_get(identity[0], FZ_IDENTITY_USES_DSP);
    /* With Trivium for its only generator, it could not make FrodoKEM's A. */
    info->whole_kem = fz_get(identity[0], FZ_IDENTITY_KEM) & info->sources >> FZ_SOURCE_SHAKE;
    return FZ_OK;
}

fz_status fz_device_meet(fz_device *device, const char *expected, fz_report *report) {
    device->info.counts_cycles = device->transport->counts_cycles;
    device->info.simulated = device->transport->simulated;
    /* A reply that was left by an earlier owner is then unlikely to pass for ours. */
    device->tag = (uint16_t)(fz_now_ns() >> 10);

    const fz_status status = identify(device, &device->info, device->fabric, report);
    if (!status && expected && strncmp(expected, device->fabric, sizeof device->fabric - 1) != 0)
        return fz_fail(report, FZ_ERROR_UNSUPPORTED, "the device holds fabric %s, not %.60s",
                       device->fabric, expected);
    return status ? status : fz_test_fabric(device, report);
}

static bool same_fabric(const fz_device_info *a, const fz_device_info *b) {
    return strcmp(a->fabric, b->fabric) == 0 && a->lanes == b->lanes &&
           a->multipliers == b->multipliers && a->sources == b->sources &&
           a->uses_dsp == b->uses_dsp && a->checks_jobs == b->checks_jobs &&
           a->whole_kem == b->whole_kem;
}

/* A device that comes back may hold another bitstream, so it sees no secret until it has passed the
 * checks of opening again. */
__attribute__((noinline)) static fz_status meet_again(fz_device *device, fz_report *report) {
    struct fz_transport *transport = device->transport;
    char name[sizeof device->fabric] = "";
    fz_device_info info = {.fabric = name};
    transport->lost = false;

    fz_status status = transport->reconnect(transport, report);
    if (!status)
        status = identify(device, &info, name, report);
    if (!status && !same_fabric(&info, &device->info))
        status = fz_fail(report, FZ_ERROR_UNSUPPORTED,
                         "the device came back with another fabric, named %s: open it again", name);
    if (!status)
        status = fz_test_fabric(device, report);
    transport->lost = status != FZ_OK;
    return status;
}

bool fz_job_begin(struct fz_job *job, fz_device *device, struct fz_call *call) {
    fz_job_start(job, device, call);
    const char *refusal = fz_lock(device->lock);
    job->locked = !refusal;
    if (refusal)
        job->status = fz_fail(call->report, FZ_ERROR_BUSY, "%s", refusal);
    else if (device->transport->lost)
        job->status = meet_again(device, call->report);
    return !job->status;
}

fz_status fz_job_end(struct fz_job *job) {
    if (!job->locked)
        return job->status;
    const fz_status status = fz_job_finish(job);
    fz_unlock(job->device->lock);
    return status;
}
