#include "channel.h"

#include "program.h"

#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <openssl/provider.h>
#include <poll.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

enum {
    LINGER_MS = 1000,
    FIRST_SECONDS = 30,
    SLOWEST_BYTES_PER_SECOND = 200,
    MOST_BYTES_COUNTED = 128 * 1024, /* a handshake and the largest request, with room to spare */
};

/* The oldest entry on OpenSSL's error stack is the cause; the later ones are its consequences. */
static bool report_openssl(const char *subject) {
    const char *detail = "";
    unsigned long error = ERR_peek_error_data(&detail, NULL);
    const char *reason =
        ERR_SYSTEM_ERROR(error) ? strerror(ERR_GET_REASON(error)) : ERR_reason_error_string(error);
    report("%s: %s%s%s", subject, reason ? reason : "TLS error", *detail ? ": " : "", detail);
    ERR_clear_error();
    return false;
}

static bool restrict_protocol(SSL_CTX *context) {
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, NULL);
    SSL_CTX_set_num_tickets(context, 0); /* every connection checks certificates afresh */
    SSL_CTX_clear_mode(context, SSL_MODE_AUTO_RETRY); /* a chatty peer still meets the deadline */
    if (!SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION))
        return report_openssl("TLS 1.3");
    if (!SSL_CTX_set1_groups_list(context, CHANNEL_GROUP))
        return report("OpenSSL has no group " CHANNEL_GROUP
                      ": set OPENSSL_CONF to meter.cnf, which activates the frodozynq provider");
    return true;
}

static bool load_credentials(SSL_CTX *context, const struct endpoint *endpoint) {
    if (!SSL_CTX_load_verify_file(context, endpoint->authority))
        return report_openssl(endpoint->authority);
    if (!SSL_CTX_use_certificate_chain_file(context, endpoint->certificate))
        return report_openssl(endpoint->certificate);
    if (!SSL_CTX_use_PrivateKey_file(context, endpoint->key, SSL_FILETYPE_PEM) ||
        !SSL_CTX_check_private_key(context))
        return report_openssl(endpoint->key);
    return true;
}

SSL_CTX *channel_context(const struct endpoint *endpoint) {
    SSL_CTX *context = SSL_CTX_new(TLS_method());
    if (!context) {
        report_openssl("OpenSSL's configuration");
        return NULL;
    }
    if (restrict_protocol(context) && load_credentials(context, endpoint))
        return context;
    SSL_CTX_free(context);
    return NULL;
}

static int64_t now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* Bytes count as soon as they are written: a relay may take them all, and pass them on slowly. */
static int64_t deadline_ms(const struct channel *channel) {
    BIO *socket = channel->deadline_grows ? SSL_get_rbio(channel->ssl) : NULL;
    int64_t bytes = socket ? (int64_t)(BIO_number_read(socket) + BIO_number_written(socket)) : 0;
    if (bytes > MOST_BYTES_COUNTED)
        bytes = MOST_BYTES_COUNTED;
    return channel->deadline_ms + bytes * 1000 / SLOWEST_BYTES_PER_SECOND;
}

/* False, with errno set, once the deadline has passed. */
static bool wait_for(const struct channel *channel, short events) {
    struct pollfd watched = {.fd = channel->socket, .events = events};
    for (int64_t left = 0; (left = deadline_ms(channel) - now_ms()) > 0;) {
        int ready = poll(&watched, 1, (int)left);
        if (ready > 0)
            return true;
        if (ready < 0 && errno != EINTR)
            return false;
    }
    errno = ETIMEDOUT;
    return false;
}

static bool report_errno(const struct channel *channel) {
    return report("%s: %s", channel->peer, errno ? strerror(errno) : "the connection was closed");
}

/* After an SSL call that returned `result` without finishing: true if it is worth calling again. */
static bool can_continue(struct channel *channel, int result) {
    switch (SSL_get_error(channel->ssl, result)) {
    case SSL_ERROR_WANT_READ:
        return wait_for(channel, POLLIN) || report_errno(channel);
    case SSL_ERROR_WANT_WRITE:
        return wait_for(channel, POLLOUT) || report_errno(channel);
    case SSL_ERROR_ZERO_RETURN:
        errno = 0;
        return report_errno(channel);
    case SSL_ERROR_SYSCALL:
        return report_errno(channel);
    default:
        break;
    }
    long verdict = SSL_get_verify_result(channel->ssl);
    if (verdict == X509_V_OK)
        return report_openssl(channel->peer);
    return report("%s: certificate refused: %s", channel->peer,
                  X509_verify_cert_error_string(verdict));
}

/* When software stands in, the handshake succeeds, and nothing else would tell of the failure. */
static int report_new_failures(OSSL_PROVIDER *provider, void *unused) {
    static atomic_uint reported;
    unsigned failures = 0;
    OSSL_PARAM asked[] = {OSSL_PARAM_uint("failures", &failures), OSSL_PARAM_END};
    (void)unused;
    if (OSSL_PROVIDER_get_params(provider, asked) && failures > 0 &&
        atomic_exchange(&reported, failures) != failures)
        report("the accelerator has failed; failures so far: %u", failures);
    return 1;
}

static bool handshake(struct channel *channel, int (*step)(SSL *)) {
    const int on = 1;
    setsockopt(channel->socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    if (!SSL_set_fd(channel->ssl, channel->socket))
        return report_openssl(channel->peer);
    for (int result = 0; (result = step(channel->ssl)) != 1;)
        if (!can_continue(channel, result))
            return false;
    OSSL_PROVIDER_do_all(NULL, report_new_failures, NULL);
    return true;
}

static void join_address(char name[CHANNEL_NAME_SIZE], const char *host, const char *port) {
    snprintf(name, CHANNEL_NAME_SIZE, strchr(host, ':') ? "[%s]:%s" : "%s:%s", host, port);
}

static void name_socket(char name[CHANNEL_NAME_SIZE], int socket, bool remote) {
    struct sockaddr_storage storage;
    struct sockaddr *address = (struct sockaddr *)&storage;
    socklen_t size = sizeof storage;
    char host[64] = "?", port[8] = "?";
    if ((remote ? getpeername(socket, address, &size) : getsockname(socket, address, &size)) == 0)
        getnameinfo(address, size, host, sizeof host, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV);
    join_address(name, host, port);
}

static struct addrinfo *resolve(const struct endpoint *endpoint) {
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *addresses = NULL;
    int error = getaddrinfo(endpoint->host, endpoint->port, &hints, &addresses);
    if (error == 0)
        return addresses;
    report("%s: %s", endpoint->host, gai_strerror(error));
    return NULL;
}

int channel_listen(const struct endpoint *endpoint, char address[CHANNEL_NAME_SIZE]) {
    struct addrinfo *local = resolve(endpoint);
    if (!local)
        return -1;
    const int on = 1;
    int listener = socket(local->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (listener >= 0 && setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
        bind(listener, local->ai_addr, local->ai_addrlen) == 0 &&
        listen(listener, SOMAXCONN) == 0) {
        name_socket(address, listener, false);
    } else {
        report("cannot listen on %s port %s: %s", endpoint->host, endpoint->port, strerror(errno));
        if (listener >= 0)
            close(listener);
        listener = -1;
    }
    freeaddrinfo(local);
    return listener;
}

static bool connect_socket(struct channel *channel, const struct addrinfo *remote) {
    if (channel->socket >= 0)
        close(channel->socket);
    channel->socket = socket(remote->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (channel->socket < 0)
        return false;
    if (connect(channel->socket, remote->ai_addr, remote->ai_addrlen) == 0)
        return true;
    int error = 0;
    socklen_t size = sizeof error;
    if (errno != EINPROGRESS || !wait_for(channel, POLLOUT) ||
        getsockopt(channel->socket, SOL_SOCKET, SO_ERROR, &error, &size) != 0)
        return false;
    errno = error;
    return error == 0;
}

static bool connect_to_any(struct channel *channel, const struct endpoint *endpoint) {
    struct addrinfo *addresses = resolve(endpoint);
    if (!addresses)
        return false;
    const struct addrinfo *remote = addresses;
    while (remote && !connect_socket(channel, remote))
        remote = remote->ai_next;
    bool connected = remote || report_errno(channel);
    freeaddrinfo(addresses);
    return connected;
}

static void begin(struct channel *channel, SSL_CTX *context, int socket, int seconds) {
    const bool grows = seconds == CHANNEL_GROWING_DEADLINE;
    ERR_clear_error();
    *channel = (struct channel){
        .ssl = SSL_new(context),
        .socket = socket,
        .deadline_ms = now_ms() + (int64_t)(grows ? FIRST_SECONDS : seconds) * 1000,
        .deadline_grows = grows,
    };
}

static bool expect_host(SSL *ssl, const char *host) {
    X509_VERIFY_PARAM *expected = SSL_get0_param(ssl);
    return X509_VERIFY_PARAM_set1_ip_asc(expected, host) ||
           X509_VERIFY_PARAM_set1_host(expected, host, 0);
}

bool channel_connect(struct channel *channel, SSL_CTX *context, const struct endpoint *endpoint) {
    begin(channel, context, -1, endpoint->seconds);
    join_address(channel->peer, endpoint->host, endpoint->port);
    if (!channel->ssl || !expect_host(channel->ssl, endpoint->host))
        return report_openssl(channel->peer);
    return connect_to_any(channel, endpoint) && handshake(channel, SSL_connect);
}

bool channel_accept(struct channel *channel, SSL_CTX *context, int socket, int seconds) {
    begin(channel, context, socket, seconds);
    name_socket(channel->peer, socket, true);
    if (fcntl(socket, F_SETFL, O_NONBLOCK) != 0)
        return report_errno(channel);
    if (!channel->ssl)
        return report_openssl(channel->peer);
    return handshake(channel, SSL_accept);
}

bool channel_read(struct channel *channel, void *data, size_t size) {
    for (size_t done = 0, got = 0; done < size; done += got) {
        int result = 0;
        while ((result = SSL_read_ex(channel->ssl, (char *)data + done, size - done, &got)) != 1)
            if (!can_continue(channel, result))
                return false;
    }
    return true;
}

bool channel_write(struct channel *channel, const void *data, size_t size) {
    size_t written = 0;
    for (int result = 0; (result = SSL_write_ex(channel->ssl, data, size, &written)) != 1;)
        if (!can_continue(channel, result))
            return false;
    return true;
}

const char *channel_group(const struct channel *channel) {
    return SSL_group_to_name(channel->ssl, (int)SSL_get_negotiated_group(channel->ssl));
}

/* Closing with unread input resets the connection, which can destroy our last reply or alert. */
static void linger(struct channel *channel) {
    char unread[4096];
    channel->deadline_ms = now_ms() + LINGER_MS;
    channel->deadline_grows = false;
    if (shutdown(channel->socket, SHUT_WR) == 0)
        while (wait_for(channel, POLLIN) && read(channel->socket, unread, sizeof unread) > 0)
            continue;
}

void channel_close(struct channel *channel) {
    if (channel->ssl && SSL_is_init_finished(channel->ssl))
        SSL_shutdown(channel->ssl);
    SSL_free(channel->ssl);
    if (channel->socket >= 0) {
        linger(channel);
        close(channel->socket);
    }
}
