/* The partition `kem`, in which each operation is one job. */
#ifndef FZ_WHOLE_H
#define FZ_WHOLE_H

#include "job.h"
#include "kem/kem.h"

bool fz_run_whole(struct fz_job *job, const struct fz_params *p, const struct fz_task *task);

#endif
