/* The meter's readings that no server has acknowledged yet. Several processes may share a queue.
 *
 * Each call opens the file afresh, so it works on whatever has that name by then. */
#ifndef METER_QUEUE_H
#define METER_QUEUE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { QUEUE_BATCH = 256 }; /* at most 128 bytes each, so that a batch fits in one request */

enum queue_result { QUEUE_ADDED, QUEUE_FULL, QUEUE_FAILED };

/* All zeros is the empty batch. */
struct batch {
    int count;
    int64_t last; /* position of the newest reading */
    char *pack;   /* SenML */
};

void batch_clear(struct batch *batch);

/* Adds all of the readings, stamped with the present time, or none. Only this creates a queue. */
enum queue_result queue_add(const char *path, const int64_t *watt_hours, size_t count,
                            int64_t capacity);

/* Copies the oldest readings, or those that follow `after` if the queue still holds it. */
bool queue_peek(const char *path, const struct batch *after, struct batch *batch);
bool queue_remove(const char *path, const struct batch *batch);

#endif
