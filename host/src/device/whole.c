#include "whole.h"

#include <string.h>

#include "kem/kem.h"

static void command(struct fz_job *job, const struct fz_params *p, const char *name,
                    enum fz_op op) {
    fz_job_command(job, name, op,
                   fz_put(FZ_COMMAND_SET, p->set) | fz_put(FZ_COMMAND_SOURCE, fz_source_of(p)) |
                       fz_put(FZ_COMMAND_EPHEMERAL, !p->salt_bytes) |
                       fz_put(FZ_COMMAND_SEED_FIRST, op == FZ_OP_DECAPS));
}

static void keygen(struct fz_job *job, const struct fz_params *p, const struct fz_task *task) {
    const size_t sec = p->sec_bytes;
    command(job, p, "keygen", FZ_OP_KEYGEN);
    fz_job_send(job, task->coins + sec, p->algorithm.length_keypair_coins - sec);
    fz_job_receive(job, task->pk, FZ_SEED_A_BYTES);
    fz_job_receive(job, task->sk + fz_secret_at(p), FZ_NBAR * p->n * sizeof(fz_entry));
    fz_job_receive(job, task->pk + FZ_SEED_A_BYTES, p->matrix_bytes);
    fz_job_receive(job, task->sk + fz_pkh_at(p), sec);
    fz_job_run(job);
    memcpy(task->sk, task->coins, sec);
    memcpy(task->sk + fz_pk_at(p), task->pk, p->algorithm.length_public_key);
}

static void encaps(struct fz_job *job, const struct fz_params *p, const struct fz_task *task) {
    command(job, p, "encaps", FZ_OP_ENCAPS);
    fz_job_send(job, task->pk, p->algorithm.length_public_key);
    fz_job_send(job, task->coins, p->algorithm.length_encaps_coins);
    fz_job_receive(job, task->ct, p->algorithm.length_ciphertext);
    fz_job_receive(job, task->ss, p->sec_bytes);
    fz_job_run(job);
}

static void decaps(struct fz_job *job, const struct fz_params *p, const struct fz_task *task) {
    const fz_entry *secret = (const fz_entry *)(task->sk + fz_secret_at(p));
    const uint8_t *pk = task->sk + fz_pk_at(p);
    fz_job_secret(job, secret, p->n, p->n);
    command(job, p, "decaps", FZ_OP_DECAPS);
    fz_job_send(job, pk, FZ_SEED_A_BYTES);
    fz_job_send(job, task->ct, p->algorithm.length_ciphertext);
    fz_job_send(job, task->sk + fz_pkh_at(p), p->sec_bytes);
    fz_job_send(job, pk + FZ_SEED_A_BYTES, p->matrix_bytes);
    fz_job_send(job, task->sk, p->sec_bytes);
    fz_job_receive(job, task->ss, p->sec_bytes);

    /* The fabric checks the range of S as it arrives, which spares the CPU a pass over it. */
    if (!fz_job_run(job) && job->status == FZ_ERROR_REJECTED &&
        !fz_within(secret, FZ_NBAR * p->n, FZ_SECRET_LIMIT)) {
        fz_retract(job->call->report);
        job->status = fz_secret_out_of_range(p, job->call->report);
    }
}

bool fz_run_whole(struct fz_job *job, const struct fz_params *p, const struct fz_task *task) {
    fz_note_step(job->call, "kem");
    if (task->kind == FZ_KEYGEN)
        keygen(job, p, task);
    else if (task->kind == FZ_ENCAPS)
        encaps(job, p, task);
    else
        decaps(job, p, task);
    return !job->status;
}
