#include "program.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

void program_start(void) {
    umask(S_IRWXG | S_IRWXO);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    setvbuf(stdout, NULL, _IOLBF, 0);
}

bool report(const char *format, ...) {
    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    fprintf(stderr, "%s: %s\n", program_invocation_short_name, line);
    return false;
}

bool parse_number(const char *text, int64_t least, int64_t most, int64_t *number) {
    if (text[0] == '\0' || text[strspn(text, "0123456789")] != '\0')
        return false;
    errno = 0;
    *number = strtoll(text, NULL, 10);
    return errno == 0 && *number >= least && *number <= most;
}

int64_t number_argument(const char *what, const char *text, int64_t least, int64_t most) {
    int64_t number = 0;
    if (parse_number(text, least, most, &number))
        return number;
    report("%s must be a whole number from %" PRId64 " to %" PRId64 ", not '%s'", what, least, most,
           text);
    exit(EXIT_USAGE);
}

void usage(int status) {
    fputs(USAGE, status == EXIT_SUCCESS ? stdout : stderr);
    exit(status);
}

void common_option(struct endpoint *endpoint, int option, int lowest_port) {
    if (option == 'a') {
        endpoint->authority = optarg;
    } else if (option == 'c') {
        endpoint->certificate = optarg;
    } else if (option == 'k') {
        endpoint->key = optarg;
    } else if (option == 'H') {
        endpoint->host = optarg;
    } else if (option == 'p') {
        number_argument("--port", optarg, lowest_port, UINT16_MAX);
        endpoint->port = optarg;
    } else if (option == 't') {
        endpoint->seconds = (int)number_argument("--timeout", optarg, 1, CHANNEL_MAX_SECONDS);
    } else {
        usage(option == 'h' ? EXIT_SUCCESS : EXIT_USAGE);
    }
}

bool has_credentials(const struct endpoint *endpoint) {
    return endpoint->authority && endpoint->certificate && endpoint->key;
}
