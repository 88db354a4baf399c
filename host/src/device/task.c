/* Where an operation enters the device layer. */
#include "offload.h"
#include "whole.h"

fz_status fz_offload_task(const fz_kem *kem, const struct fz_task *task, struct fz_call *call) {
    struct fz_handle *handle = fz_handle_of(kem);
    struct fz_offload offload = {0};
    const struct fz_run run = {
        &fz_offload_steps, {kem->params, kem->cpu, kem->flags & FZ_SMALL_MEMORY, &offload}, call};
    if (fz_job_begin(&offload.job, handle->device, call))
        offload.job.status = fz_partition_settle(&handle->partition, kem->flags, kem->params,
                                                 &handle->device->info, call->report);
    if (offload.job.status)
        return fz_job_end(&offload.job);
    offload.switches = handle->partition.switches;
    if (offload.switches == FZ_OFFLOAD_KEM)
        fz_run_whole(&offload.job, kem->params, task);
    else
        fz_run_task(&run, task);
    return fz_job_end(&offload.job);
}

uint64_t fz_keccak_bound(const fz_kem *kem, fz_operation_kind operation) {
    enum { ROUNDS = 24 };
    if (!kem)
        return 0;
    const struct fz_handle *handle = fz_handle_of(kem);
    const unsigned switches = handle->partition.switches;
    const unsigned fused =
        FZ_OFFLOAD_GEN | (operation == FZ_KEYGEN ? FZ_OFFLOAD_AS : FZ_OFFLOAD_SA);
    const bool hashes = switches & (FZ_OFFLOAD_SHAKE | FZ_OFFLOAD_KEM);
    const uint64_t lanes = switches ? handle->device->info.lanes : 0;
    fz_report work = FZ_REPORT_INIT;
    fz_count_task(&(struct fz_call){.report = &work}, kem->params, operation);

    const uint64_t matrix = ROUNDS * work.profile.matrix_permutations;
    const uint64_t rest = hashes ? ROUNDS * work.profile.hash_permutations : 0;
    const uint64_t in_lanes = lanes ? (matrix + lanes / 2) / lanes : 0;
    /* Within a whole operation, a fabric may hash while its lanes make A. */
    if (switches == FZ_OFFLOAD_KEM)
        return in_lanes > rest ? in_lanes : rest;
    if ((switches & fused) == fused)
        return in_lanes + rest;
    return hashes ? matrix + rest : 0;
}
