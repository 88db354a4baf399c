/* Where an operation enters the device layer. */
#include "offload.h"

fz_status fz_offload_task(const fz_kem *kem, const struct fz_task *task, struct fz_call *call) {
    const struct fz_handle *handle = fz_handle_of(kem);
    struct fz_offload offload = {.switches = handle->partition.switches};
    const struct fz_run run = {
        &fz_offload_steps, {kem->params, kem->cpu, kem->flags & FZ_SMALL_MEMORY, &offload}, call};
    if (fz_job_begin(&offload.job, handle->device, call))
        fz_run_task(&run, task);
    return fz_job_end(&offload.job);
}
