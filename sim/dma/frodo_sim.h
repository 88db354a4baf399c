/* The bare model: an AXI DMA in direct-register mode with the kernel behind it.
 *
 * Every csim and rtl module exports these functions beside the library's port. The caller owns
 * memory and time. A model serves one thread at a time; separate models need no lock.
 * docs/architecture.md gives the timing, the options and the faults. */
#ifndef FRODO_SIM_H
#define FRODO_SIM_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define FZ_SIM_API __attribute__((visibility("default")))

typedef struct fz_sim fz_sim;

/* What the DMA reaches through the HP port. It moves up to one burst a call.
 * A nonzero result means that nothing is at that address: a decode error. */
struct fz_sim_memory {
    void *context;
    int (*read)(void *context, uint32_t address, void *data, size_t size);
    int (*write)(void *context, uint32_t address, const void *data, size_t size);
};

enum { FZ_SIM_NS_PER_CYCLE = 10 };

/* The bits of fz_sim_interrupts. */
enum { FZ_SIM_IRQ_MM2S = 1, FZ_SIM_IRQ_S2MM = 2 };

/* `options` is NULL or a list such as "stall=30,seed=7,fault=s2mm_stuck".
 * Returns NULL after writing the reason to `error`. */
FZ_SIM_API fz_sim *fz_sim_open(const struct fz_sim_memory *memory, const char *options, char *error,
                               size_t error_size);
FZ_SIM_API void fz_sim_close(fz_sim *sim);

/* The registers, by offset from the DMA's base. An access takes no simulated time, except
 * where the DMA is RTL too. */
FZ_SIM_API uint32_t fz_sim_read(fz_sim *sim, uint32_t offset);
FZ_SIM_API void fz_sim_write(fz_sim *sim, uint32_t offset, uint32_t value);

/* Clocks the fabric for at most `cycles`, and returns how many it took. It stops early when
 * nothing more can happen before the next register write, so 0 means "at rest". */
FZ_SIM_API uint64_t fz_sim_run(fz_sim *sim, uint64_t cycles);

/* The levels of the two interrupt lines. They change only in fz_sim_write and fz_sim_run. */
FZ_SIM_API unsigned fz_sim_interrupts(const fz_sim *sim);

/* Arms a fault for one transfer: "NAME[:VALUE][@SKIP]". It lets SKIP transfers of its channel pass
 * (default 0), strikes the next one, and is then spent. A soft reset does not disarm it.
 * "none" disarms everything. Returns nonzero if `fault` is none of these. */
FZ_SIM_API int fz_sim_inject(fz_sim *sim, const char *fault);

/* What the simulator saw at the kernel's pins, apart from the kernel's own counters. */
enum fz_sim_counter {
    FZ_SIM_CYCLES,        /* clocked since fz_sim_open */
    FZ_SIM_JOBS,          /* replies that ended in TLAST */
    FZ_SIM_JOB_CYCLES,    /* the last job, from its first request beat to its last reply beat */
    FZ_SIM_REQUEST_BEATS, /* since fz_sim_open, as are the rest */
    FZ_SIM_REPLY_BEATS,
    FZ_SIM_RESETS,
    FZ_SIM_FAULTS,    /* that have struck */
    FZ_SIM_VIOLATIONS /* reply beats that were unasked, partial, or changed before TREADY */
};
FZ_SIM_API uint64_t fz_sim_count(const fz_sim *sim, enum fz_sim_counter which);

#ifdef __cplusplus
}
#endif

#endif
