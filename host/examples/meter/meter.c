/* A smart meter's two jobs. They are separate commands, so that the network never holds up a
 * reading:
 *
 *   record -> queue on disk -> send == TLS 1.3 ==> server -> store on disk
 *                  ^------------ remove <--------- 204
 */
#include "channel.h"
#include "http.h"
#include "program.h"
#include "queue.h"

#include <openssl/rand.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_QUEUE_FULL = 3, CAPACITY = 100000, SHORTEST_PAUSE_MS = 500, LONGEST_PAUSE_MS = 64000 };

const char USAGE[] =
    "usage: frodo-meter record --queue FILE [--capacity N] WATT_HOURS...\n"
    "       frodo-meter send --queue FILE --ca FILE --cert FILE --key FILE\n"
    "                        [--host HOST] [--port PORT] [--timeout SECONDS] [--follow]\n"
    "\n"
    "record puts readings in the queue, all or none. send delivers the queue to the server;\n"
    "with --follow it keeps running, and tries again after a failure.\n";

struct options {
    const char *queue;
    struct endpoint endpoint;
    int64_t capacity;
    bool follow;
};

static struct options parse_options(int argc, char **argv) {
    static const struct option known[] = {
        {"queue", required_argument, NULL, 'q'},
        {"capacity", required_argument, NULL, 'n'},
        {"follow", no_argument, NULL, 'f'},
        COMMON_OPTIONS,
    };
    struct options options = {.endpoint = DEFAULT_ENDPOINT, .capacity = CAPACITY};
    for (int option = 0; (option = getopt_long(argc, argv, "h", known, NULL)) != -1;) {
        if (option == 'q')
            options.queue = optarg;
        else if (option == 'n')
            options.capacity = number_argument("--capacity", optarg, 1, INT32_MAX);
        else if (option == 'f')
            options.follow = true;
        else
            common_option(&options.endpoint, option, 1);
    }
    return options;
}

static int record(const struct options *options, char **values, size_t count) {
    static int64_t watt_hours[4096];
    if (count > sizeof watt_hours / sizeof *watt_hours) {
        report("record takes at most %zu readings at once", sizeof watt_hours / sizeof *watt_hours);
        return EXIT_USAGE;
    }
    for (size_t i = 0; i < count; i++)
        watt_hours[i] = number_argument("a reading", values[i], 0, INT64_MAX);

    enum queue_result result = queue_add(options->queue, watt_hours, count, options->capacity);
    if (result == QUEUE_ADDED)
        return EXIT_SUCCESS;
    report("nothing was recorded");
    return result == QUEUE_FULL ? EXIT_QUEUE_FULL : EXIT_FAILURE;
}

static bool deliver(const struct options *options, SSL_CTX *context, const struct batch *batch) {
    struct channel channel;
    bool delivered =
        channel_connect(&channel, context, &options->endpoint) && http_post(&channel, batch->pack);
    if (delivered)
        printf("delivered %d to %s over %s, group %s\n", batch->count, channel.peer,
               SSL_get_version(channel.ssl), channel_group(&channel));
    channel_close(&channel);
    return delivered;
}

/* `kept` is the last batch that was delivered and could not be removed, as on a full disk. Delivery
 * goes on beyond it all the same. */
static bool drain(const struct options *options, SSL_CTX *context, struct batch *kept) {
    for (;;) {
        if (kept->count > 0 && queue_remove(options->queue, kept))
            batch_clear(kept);
        struct batch batch;
        if (!queue_peek(options->queue, kept, &batch))
            return false;
        const bool empty = batch.count == 0;
        if (empty || !deliver(options, context, &batch)) {
            batch_clear(&batch);
            return empty && kept->count == 0;
        }
        batch_clear(kept);
        *kept = batch;
    }
}

/* Up to half as long again, at random, so that meters do not return from an outage in step. */
static void pause_for(int milliseconds) {
    unsigned char share = 0;
    RAND_bytes(&share, 1);
    poll(NULL, 0, milliseconds + milliseconds * share / 512);
}

static int send_readings(const struct options *options) {
    SSL_CTX *context = channel_context(&options->endpoint);
    struct batch kept = {0};
    bool drained = false;
    for (int pause_ms = SHORTEST_PAUSE_MS; context; pause_for(pause_ms)) {
        drained = drain(options, context, &kept);
        if (!options->follow)
            break;
        if (drained)
            pause_ms = SHORTEST_PAUSE_MS;
        else if (pause_ms < LONGEST_PAUSE_MS)
            pause_ms *= 2;
    }
    batch_clear(&kept);
    SSL_CTX_free(context);
    return drained ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv) {
    program_start();
    const struct options options = parse_options(argc, argv);
    if (optind == argc || !options.queue)
        usage(EXIT_USAGE);
    const char *command = argv[optind++];
    const size_t operands = (size_t)(argc - optind);

    if (strcmp(command, "record") == 0 && operands > 0)
        return record(&options, &argv[optind], operands);
    if (strcmp(command, "send") == 0 && operands == 0 && has_credentials(&options.endpoint))
        return send_readings(&options);
    usage(EXIT_USAGE);
}
