/* The utility's side: takes readings from meters that its authority has certified.
 *
 * Each connection has a thread to itself and a deadline, so a stalled client holds up no other. */
#include "channel.h"
#include "http.h"
#include "program.h"
#include "store.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    CONNECTIONS = 512,
    MAX_CONNECTIONS = 8192,
    STACK_SIZE = 512 * 1024,
    ACCEPT_PAUSE_MS = 200,
    METER_NAME_SIZE = 65, /* X.509's limit for a common name */
};

const char USAGE[] =
    "usage: frodo-meter-server --store FILE --ca FILE --cert FILE --key FILE\n"
    "                          [--host ADDRESS] [--port PORT] [--timeout SECONDS]\n"
    "                          [--connections N]\n"
    "       frodo-meter-server --store FILE --archive FILE\n"
    "\n"
    "Saves meters' readings in an SQLite file. Listens on " CHANNEL_HOST " port " CHANNEL_PORT
    " by default.\n"
    "--archive moves the readings to another file and exits. The server need not stop for it.\n";

struct options {
    const char *store, *archive;
    struct endpoint endpoint;
    int connections;
};

struct server {
    SSL_CTX *context;
    struct store *store;
    int listener, seconds;
};

static struct options parse_options(int argc, char **argv) {
    static const struct option known[] = {
        {"store", required_argument, NULL, 's'},
        {"archive", required_argument, NULL, 'A'},
        {"connections", required_argument, NULL, 'n'},
        COMMON_OPTIONS,
    };
    struct options options = {.endpoint = DEFAULT_ENDPOINT, .connections = CONNECTIONS};
    for (int option = 0; (option = getopt_long(argc, argv, "h", known, NULL)) != -1;) {
        if (option == 's')
            options.store = optarg;
        else if (option == 'A')
            options.archive = optarg;
        else if (option == 'n')
            options.connections = (int)number_argument("--connections", optarg, 1, MAX_CONNECTIONS);
        else
            common_option(&options.endpoint, option, 0); /* With port 0, the system picks one. */
    }
    if (optind != argc || !options.store ||
        !(has_credentials(&options.endpoint) || options.archive))
        usage(EXIT_USAGE);
    return options;
}

static const X509_NAME *subject_of(const struct channel *channel) {
    return X509_get_subject_name(SSL_get0_peer_certificate(channel->ssl));
}

/* A meter is its certificate's common name; nothing in a request can make it another. */
static bool name_meter(const struct channel *channel, char name[METER_NAME_SIZE]) {
    static const char allowed[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789._-";
    const X509_NAME *subject = subject_of(channel);
    const X509_NAME_ENTRY *entry =
        X509_NAME_get_entry(subject, X509_NAME_get_index_by_NID(subject, NID_commonName, -1));
    unsigned char *text = NULL;
    const int length = entry ? ASN1_STRING_to_UTF8(&text, X509_NAME_ENTRY_get_data(entry)) : 0;
    const bool named = length > 0 && length < METER_NAME_SIZE &&
                       strspn((const char *)text, allowed) == (size_t)length;
    if (named)
        memcpy(name, text, (size_t)length + 1);
    OPENSSL_free(text);
    return named;
}

static enum http_status take_readings(const struct server *server, struct channel *channel) {
    char meter[METER_NAME_SIZE], pack[HTTP_MAX_BODY + 1];
    if (!name_meter(channel, meter))
        return HTTP_FORBIDDEN;
    enum http_status status = http_receive(channel, pack);
    if (status != HTTP_OK)
        return status;

    int added = 0;
    enum store_result result = store_add(server->store, meter, pack, &added);
    if (result != STORE_OK)
        return result == STORE_MALFORMED ? HTTP_BAD_REQUEST : HTTP_INSUFFICIENT_STORAGE;
    printf("stored %d from %s, group %s\n", added, meter, channel_group(channel));
    return HTTP_NO_CONTENT;
}

static void report_refusal(const struct channel *channel, enum http_status status) {
    char subject[256] = "?";
    X509_NAME_oneline(subject_of(channel), subject, sizeof subject);
    report("%s (%s): refused with %d %s: %s", channel->peer, subject, (int)status,
           http_words(status).reason, http_words(status).cause);
}

static void serve(const struct server *server, int socket) {
    struct channel channel;
    enum http_status status = HTTP_BROKEN;
    if (channel_accept(&channel, server->context, socket, server->seconds))
        status = take_readings(server, &channel);
    if (status >= HTTP_BAD_REQUEST)
        report_refusal(&channel, status);
    if (status != HTTP_BROKEN)
        http_answer(&channel, status);
    channel_close(&channel);
}

static void *work(void *argument) {
    const struct server *server = argument;
    for (;;) {
        int socket = accept4(server->listener, NULL, NULL, SOCK_CLOEXEC);
        if (socket >= 0) {
            serve(server, socket);
        } else if (errno == EINVAL) { /* the listener has been shut down */
            return NULL;
        } else {
            report("cannot accept a connection: %s", strerror(errno));
            poll(NULL, 0, ACCEPT_PAUSE_MS);
        }
    }
}

/* Serves until SIGINT or SIGTERM, then lets the open connections finish. */
static bool run(struct server *server, int connections, const char *address) {
    static pthread_t workers[MAX_CONNECTIONS];
    sigset_t stop;
    sigemptyset(&stop);
    sigaddset(&stop, SIGINT);
    sigaddset(&stop, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &stop, NULL);

    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    int started = 0, error = 0;
    while (started < connections &&
           (error = pthread_create(&workers[started], &attributes, work, server)) == 0)
        started++;
    pthread_attr_destroy(&attributes);

    if (error == 0) {
        printf("listening on %s\n", address);
        while (sigtimedwait(&stop, NULL, &(struct timespec){.tv_sec = 1}) < 0)
            store_catch_up(server->store);
    }
    shutdown(server->listener, SHUT_RDWR);
    while (started > 0)
        pthread_join(workers[--started], NULL);
    return error == 0 || report("cannot start %d threads: %s", connections, strerror(error));
}

static int archive(const struct options *options) {
    int64_t moved = 0;
    if (!store_archive(options->store, options->archive, &moved))
        return EXIT_FAILURE;
    printf("archived %" PRId64 " in %s\n", moved, options->archive);
    return EXIT_SUCCESS;
}

int main(int argc, char **argv) {
    program_start();
    const struct options options = parse_options(argc, argv);
    if (options.archive)
        return archive(&options);

    char address[CHANNEL_NAME_SIZE];
    struct store store = {0};
    struct server server = {.store = &store, .listener = -1, .seconds = options.endpoint.seconds};
    server.context = channel_context(&options.endpoint);
    if (server.context && store_open(&store, options.store))
        server.listener = channel_listen(&options.endpoint, address);

    bool served = server.listener >= 0 && run(&server, options.connections, address);
    if (server.listener >= 0)
        close(server.listener);
    store_close(&store);
    SSL_CTX_free(server.context);
    return served ? EXIT_SUCCESS : EXIT_FAILURE;
}
