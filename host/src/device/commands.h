/* The fabric's single commands, as parts of a job. */
#ifndef FZ_COMMANDS_H
#define FZ_COMMANDS_H

#include "job.h"
#include "kem/steps.h"

/* Each part but the last is whole words. `fields` holds those other than OP, SIZE and COUNT. The
 * caller then says where the output belongs. */
void fz_ask_shake(struct fz_job *job, uint64_t fields, const struct fz_bytes *parts, size_t count,
                  size_t out_bytes);
void fz_ask_sample(struct fz_job *job, enum fz_set set, fz_entry *noise, const fz_entry *random,
                   size_t count);

/* A product whose result is added to `sum`: n x 8 for FZ_OP_AS, and 8 x n for FZ_OP_SA. */
struct fz_product {
    enum fz_op op;
    enum fz_set set;
    const fz_entry *secret; /* NULL if the job has kept one already */
    size_t secret_columns;
    fz_entry *sum;
};

/* The first `rows` rows of A, made on chip. With a NULL `seed`, seedA is chained. */
void fz_ask_product_of_seed(struct fz_job *job, const struct fz_product *product,
                            enum fz_source source, const uint8_t *seed, size_t rows);
/* A slice of A's rows, which the caller sends next. */
void fz_ask_product_of_rows(struct fz_job *job, const struct fz_product *product, size_t first,
                            size_t rows);
/* How many rows such a job takes; a multiple of FZ_ROW_GROUP. */
size_t fz_slice_rows(size_t n);
/* Runs a job that ends with either, and adds the result by way of the workspace's scratch. */
bool fz_run_product(struct fz_job *job, const struct fz_product *product, size_t first,
                    size_t rows);

#endif
