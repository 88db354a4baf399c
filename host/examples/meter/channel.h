/* One mutually authenticated TLS 1.3 connection, with one deadline for all that happens on it.
 *
 * This is plain libssl: OpenSSL's configuration file loads the provider and picks its backend.
 * Every function reports its own failure. */
#ifndef METER_CHANNEL_H
#define METER_CHANNEL_H

#include <openssl/ssl.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The only key exchange that either side offers or accepts. */
#define CHANNEL_GROUP "x448_efrodo976shake"
#define CHANNEL_HOST "127.0.0.1"
#define CHANNEL_PORT "8443"
enum { CHANNEL_MAX_SECONDS = 86400, CHANNEL_NAME_SIZE = 320 };

/* In place of a number of seconds: a deadline that grows with the bytes sent and received. */
enum { CHANNEL_GROWING_DEADLINE = 0 };

/* One side's settings. The last three are paths of PEM files. */
struct endpoint {
    const char *host, *port;
    int seconds;
    const char *authority, *certificate, *key;
};
#define DEFAULT_ENDPOINT                                                                           \
    {.host = CHANNEL_HOST, .port = CHANNEL_PORT, .seconds = CHANNEL_GROWING_DEADLINE}

struct channel {
    SSL *ssl;
    int socket;
    int64_t deadline_ms; /* before any growth */
    bool deadline_grows;
    char peer[CHANNEL_NAME_SIZE];
};

SSL_CTX *channel_context(const struct endpoint *endpoint);

/* Returns a listening socket and the address that it got, or -1. */
int channel_listen(const struct endpoint *endpoint, char address[CHANNEL_NAME_SIZE]);

/* Both run the handshake. Call channel_close afterwards, whatever they return. */
bool channel_connect(struct channel *channel, SSL_CTX *context, const struct endpoint *endpoint);
bool channel_accept(struct channel *channel, SSL_CTX *context, int socket, int seconds);

bool channel_read(struct channel *channel, void *data, size_t size);
bool channel_write(struct channel *channel, const void *data, size_t size);
const char *channel_group(const struct channel *channel);
void channel_close(struct channel *channel);

#endif
