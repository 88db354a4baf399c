/* FrodoKEM itself, on buffers that api.c has checked. */
#ifndef FZ_KEM_H
#define FZ_KEM_H

#include "report.h"
#include "steps.h"

/* Marks a value that derives from secrets as fit to branch on. The constant-time tests define it.
 */
#ifndef FZ_DECLASSIFY
#define FZ_DECLASSIFY(value) (void)0
#endif

struct fz_run {
    const struct fz_steps *steps;
    struct fz_operation operation;
    struct fz_call *call;
};

void fz_run_keygen(const struct fz_run *run, uint8_t *pk, uint8_t *sk, const uint8_t *coins);
void fz_run_encaps(const struct fz_run *run, uint8_t *ct, uint8_t *ss, const uint8_t *pk,
                   const uint8_t *coins);
/* `mask_seed` may be NULL. */
void fz_run_decaps(const struct fz_run *run, uint8_t *ss, const uint8_t *ct, const uint8_t *sk,
                   const uint8_t *mask_seed);

/* Makes the pair again from its coins, and fails unless it comes out the same. */
fz_status fz_run_verify(const struct fz_run *run, const uint8_t *pk, uint8_t *sk,
                        const uint8_t *coins);
fz_status fz_run_check(const struct fz_run *run, const uint8_t *sk);

/* Fails, and says what has this length instead. */
fz_status fz_wrong_ciphertext_length(const fz_algorithm *algorithm, size_t length,
                                     fz_report *report);

/* Whether each entry, as a signed number, lies in -limit..limit. Only the answer leaks. */
bool fz_within(const fz_entry *entries, size_t count, unsigned limit);

#endif
