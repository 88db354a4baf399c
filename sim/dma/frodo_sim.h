/* The bare model: an AXI DMA in direct-register mode with the kernel behind it.
 *
 * Every csim and rtl module exports these functions beside the library's port. The caller owns
 * memory and time. A model serves one thread at a time; separate models need no lock.
 * docs/experiments.md gives the timing, the options and the faults. */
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

/* `options` is NULL or a list such as "stall=30,seed=7":
 *   stall=P        hold each stream back in about P percent of cycles (0 to 95; default 0)
 *   seed=N         of the stalls and of the initial state
 *   length_bits=N  the width of the length registers (8 to 26; default 26)
 *   slow_halt=1    clearing Run halts a busy channel only when its transfer ends
 *   random_state=1 start the RTL's registers and memories from random values
 *   read_gap=N     idle cycles after each burst from memory (up to 1000; default 1)
 *   write_gap=N    and after each burst to memory (default 5)
 *   trace=FILE     write a waveform; needs a module that was built for tracing
 *   trace_from=N, trace_to=N, trace_khz=N   only these cycles of it, and the clock that it shows
 *   fault=F        as fz_sim_inject; may be repeated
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
 *   {mm2s,s2mm}_{internal,slave,decode}_error  the channel halts with that error, half-way through
 *                                              the request or at the reply's first burst
 *   {mm2s,s2mm}_lost_interrupt                 DMASR shows completion, but the line stays low
 *   {mm2s,s2mm}_no_tlast                       the request's or the reply's TLAST is dropped
 *   {mm2s,s2mm}_stuck                          the channel stops at the same place, until a reset
 *   {mm2s,s2mm}_flip:BIT                       that bit of the request or reply is inverted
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
