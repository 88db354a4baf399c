/* What both programs need from their process: diagnostics, and the command line. */
#ifndef METER_PROGRAM_H
#define METER_PROGRAM_H

#include "channel.h"

#include <getopt.h>

enum { EXIT_USAGE = 2 };

/* Makes new files private, and turns a closed socket or a file-size limit into a plain error. */
void program_start(void);

/* Writes one line to standard error. Returns false, so that a caller can `return report(...)`. */
__attribute__((format(printf, 1, 2))) bool report(const char *format, ...);

/* Takes decimal digits only. */
bool parse_number(const char *text, int64_t least, int64_t most, int64_t *number);

/* As parse_number, but reports a bad number and exits. */
int64_t number_argument(const char *what, const char *text, int64_t least, int64_t most);

/* Each program defines its text. */
extern const char USAGE[];
_Noreturn void usage(int status);

/* The options that both programs take, which end their tables. */
#define COMMON_OPTIONS                                                                             \
    {"ca", required_argument, NULL, 'a'}, {"cert", required_argument, NULL, 'c'},                  \
        {"key", required_argument, NULL, 'k'}, {"host", required_argument, NULL, 'H'},             \
        {"port", required_argument, NULL, 'p'}, {"timeout", required_argument, NULL, 't'},         \
        {"help", no_argument, NULL, 'h'}, {0}

/* Takes one of those from getopt_long, and exits for any other. */
void common_option(struct endpoint *endpoint, int option, int lowest_port);
bool has_credentials(const struct endpoint *endpoint);

#endif
