/* Filling in the caller's fz_report, which may be NULL throughout. */
#ifndef FZ_REPORT_H
#define FZ_REPORT_H

#include "platform/platform.h"

/* The first message of a call stands, since it names the cause. */
void fz_explain(fz_report *report, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Drops that message, for a caller that knows a deeper cause. */
void fz_retract(fz_report *report);
/* Explains, and gives `status`. A macro, so that static analysis can see that it does. */
#define fz_fail(report, status, ...) (fz_explain(report, __VA_ARGS__), (fz_status)(status))

/* One call of a public function. Without a report it never reads the clock. */
struct fz_call {
    fz_report *report;
    uint64_t start_ns;
    fz_event *step; /* the one in progress, if the timeline had room for it */
};

fz_status fz_call_begin(struct fz_call *call, fz_report *report);
/* Returns `status`. */
fz_status fz_call_end(struct fz_call *call, fz_status status);

/* Starts a step, and ends the one before. */
void fz_note_step(struct fz_call *call, const char *name);
/* Adds a job to the profile and the timeline. Its `start_ns` is a reading of fz_now_ns. */
void fz_note_job(struct fz_call *call, const fz_event *job);

#endif
