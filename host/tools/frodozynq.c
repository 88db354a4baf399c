/* SPDX-License-Identifier: Apache-2.0 */
/* The self-test, the profile and key files, for boards without Python. */
#include <fcntl.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "exchange.h"
#include "json.h"
#include "key_commands.h"

enum { EXIT_USAGE = 2, MAX_TIMEOUT_S = 86400 };

static const char USAGE[] =
    "usage: frodozynq selftest|profile|partitions [option]...\n"
    "       frodozynq keygen --pk FILE --sk FILE [option]...\n"
    "       frodozynq encaps --pk FILE --ct FILE --ss FILE [option]...\n"
    "       frodozynq decaps --sk FILE --ct FILE --ss FILE [option]...\n"
    "\n"
    "  selftest        check the first official answer of every algorithm, or of --alg\n"
    "  profile         print what `frodo-zynq profile --json` prints\n"
    "  partitions      print a list of those: each subset of shake,as,sa, and then all\n"
    "  keygen          make a public and a secret key\n"
    "  encaps          make a shared secret, and a ciphertext for a key or certificate\n"
    "  decaps          recover the shared secret from a ciphertext\n"
    "\n"
    "  --force         overwrite existing files\n"
    "  --format NAME   keygen: pem, der, raw or hex (default: pem)\n"
    "  --verify        keygen: make the pair again in software, to catch a fault\n"
    "  --alg NAME      [e]FrodoKEM-{640,976,1344}-{SHAKE,AES}\n"
    "                  (default: the key's, or else FrodoKEM-976-SHAKE)\n"
    "  --backend NAME  auto, cpu, linux, xrt, csim or rtl (default: auto)\n"
    "  --fabric NAME   the fabric to expect, or to simulate\n"
    "  --offload LIST  all, none, kem, or some of shake,as,sa,gen,sample (default: all)\n"
    "  --module FILE   the shared object of the xrt, csim or rtl backend\n"
    "  --options TEXT  the backend's options; for linux, the device's path\n"
    "  --timeout S     the deadline of one job, in whole seconds\n"
    "  --json          accepted and ignored: a profile is always JSON\n"
    "  --help, --version\n";

static const char *const PARTITIONS[] = {
    "none", "shake", "as", "sa", "shake,as", "shake,sa", "as,sa", "shake,as,sa", "all",
};
enum { PARTITION_COUNT = sizeof PARTITIONS / sizeof PARTITIONS[0] };

struct run {
    fz_kem *kem;
    fz_report opening;
    struct exchange exchange;
};

bool fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("frodozynq: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    return false;
}

static _Noreturn void exit_with_hint(void) {
    fputs("Try 'frodozynq --help'.\n", stderr);
    exit(EXIT_USAGE);
}

#define usage_error(...) (fail(__VA_ARGS__), exit_with_hint())

static bool flush_output(void) {
    return (fflush(stdout) == 0 && !ferror(stdout)) || fail("cannot write to standard output");
}

/* Returns NULL, or what went wrong. The caller closes `run->kem` either way. */
static const char *run_once(struct run *run, const char *algorithm, const fz_config *config) {
    *run = (struct run){.opening = FZ_REPORT_INIT};
    if (fz_open(&run->kem, algorithm, config, &run->opening) != FZ_OK)
        return run->opening.message;
    return run_official_exchange(run->kem, &run->exchange);
}

static bool selftest(const struct request *request) {
    const fz_device_info *device = fz_device_describe(request->config.device);
    const fz_algorithm *algorithm;
    bool passed = true;

    printf("backend %s%s%s%s\n", device->backend, *device->fabric != '\0' ? ", fabric " : "",
           device->fabric, device->simulated ? ", simulated" : "");
    if (*device->fabric != '\0' && !device->checks_jobs)
        puts("this fabric cannot check its jobs, so damage to one would go unnoticed");
    for (size_t i = 0; (algorithm = fz_algorithm_at(i)) != NULL; i++) {
        if (request->algorithm != NULL && algorithm != fz_algorithm_find(request->algorithm))
            continue;
        struct run run;
        const char *failure = run_once(&run, algorithm->name, &request->config);
        printf("%-21s %s%s\n", algorithm->name, failure != NULL ? "FAILED: " : "ok, offload ",
               failure != NULL ? failure : fz_kem_offload(run.kem));
        fflush(stdout);
        fz_close(run.kem);
        passed = passed && failure == NULL;
    }
    return passed || fail("the self-test failed");
}

static bool profile(const struct request *request) {
    struct run run;
    const char *failure = run_once(&run, request->algorithm, &request->config);
    if (failure == NULL) {
        print_profile(run.kem, &run.exchange);
        putchar('\n');
    }
    fz_close(run.kem);
    return failure == NULL || fail("%s", failure);
}

/* Everything runs before anything is printed, so that a failure leaves no half of a list. */
static bool partitions(const struct request *request) {
    struct run runs[PARTITION_COUNT] = {0};
    fz_config config = request->config;
    const char *failure = NULL;

    for (size_t i = 0; i < PARTITION_COUNT && failure == NULL; i++) {
        config.offload = PARTITIONS[i];
        failure = run_once(&runs[i], request->algorithm, &config);
    }
    for (size_t i = 0; i < PARTITION_COUNT; i++) {
        if (failure == NULL) {
            fputs(i == 0 ? "[" : ", ", stdout);
            print_profile(runs[i].kem, &runs[i].exchange);
        }
        fz_close(runs[i].kem);
    }
    if (failure != NULL)
        return fail("%s", failure);
    puts("]");
    return true;
}

static uint32_t parse_timeout_ms(const char *text) {
    char *end;
    const long seconds = strtol(text, &end, 10);
    if (*end != '\0' || seconds < 1 || seconds > MAX_TIMEOUT_S)
        usage_error("--timeout takes 1 to 86400 seconds");
    return (uint32_t)seconds * 1000;
}

static fz_key_format parse_format(const char *name) {
    static const char *const NAMES[] = {"pem", "der", "raw", "hex"};
    for (fz_key_format format = FZ_FORMAT_PEM; format <= FZ_FORMAT_HEX; format++) {
        if (strcmp(name, NAMES[format]) == 0)
            return format;
    }
    usage_error("--format takes pem, der, raw or hex");
}

/* Those with a capital letter belong to some commands only. */
static const struct option OPTIONS[] = {
    {"pk", required_argument, NULL, 'P'},      {"sk", required_argument, NULL, 'K'},
    {"ct", required_argument, NULL, 'C'},      {"ss", required_argument, NULL, 'S'},
    {"format", required_argument, NULL, 'T'},  {"verify", no_argument, NULL, 'V'},
    {"force", no_argument, NULL, 'F'},         {"alg", required_argument, NULL, 'a'},
    {"backend", required_argument, NULL, 'b'}, {"fabric", required_argument, NULL, 'f'},
    {"offload", required_argument, NULL, 'o'}, {"module", required_argument, NULL, 'm'},
    {"options", required_argument, NULL, 'p'}, {"timeout", required_argument, NULL, 't'},
    {"json", no_argument, NULL, 'J'},          {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, 'v'},       {NULL, 0, NULL, 0},
};

static void parse_options(struct request *request, bool given['z' + 1], int argc, char **argv) {
    for (int option; (option = getopt_long(argc, argv, "h", OPTIONS, NULL)) != -1;) {
        given[option] = true;
        switch (option) {
        case 'P':
            request->pk = optarg;
            break;
        case 'K':
            request->sk = optarg;
            break;
        case 'C':
            request->ct = optarg;
            break;
        case 'S':
            request->ss = optarg;
            break;
        case 'T':
            request->format = parse_format(optarg);
            break;
        case 'V':
            request->config.flags |= FZ_VERIFY_KEYGEN;
            break;
        case 'F':
            request->file_flags |= FZ_OVERWRITE;
            break;
        case 'a':
            request->algorithm = optarg;
            break;
        case 'b':
            request->config.backend = optarg;
            break;
        case 'f':
            request->config.fabric = optarg;
            break;
        case 'o':
            request->config.offload = optarg;
            break;
        case 'm':
            request->config.module = optarg;
            break;
        case 'p':
            request->config.options = optarg;
            break;
        case 't':
            request->config.timeout_ms = parse_timeout_ms(optarg);
            break;
        case 'J':
            break;
        case 'h':
            fputs(USAGE, stdout);
            exit(flush_output() ? EXIT_SUCCESS : EXIT_FAILURE);
        case 'v':
            printf("frodozynq %s\n", fz_version());
            exit(flush_output() ? EXIT_SUCCESS : EXIT_FAILURE);
        default:
            exit_with_hint();
        }
    }
}

static const struct command {
    const char *name;
    bool (*run)(const struct request *request);
    const char *required, *optional; /* letters from OPTIONS */
    bool measures;                   /* it prints results, for a device that is opened first */
} COMMANDS[] = {
    {"selftest", selftest, "", "J", true},     {"profile", profile, "", "J", true},
    {"partitions", partitions, "", "J", true}, {"keygen", keygen, "PK", "FTV", false},
    {"encaps", encaps, "PCS", "F", false},     {"decaps", decaps, "KCS", "F", false},
};

static const struct command *find_command(const char *name) {
    for (size_t i = 0; i < sizeof COMMANDS / sizeof *COMMANDS; i++) {
        if (strcmp(name, COMMANDS[i].name) == 0)
            return &COMMANDS[i];
    }
    usage_error("give one command: selftest, profile, partitions, keygen, encaps or decaps");
}

static void check_options(const struct command *command, const bool *given) {
    for (const struct option *option = OPTIONS; option->name != NULL; option++) {
        const bool required = strchr(command->required, option->val) != NULL;
        const bool optional = option->val >= 'a' || strchr(command->optional, option->val) != NULL;
        if (required && !given[option->val])
            usage_error("%s needs --%s", command->name, option->name);
        if (!required && !optional && given[option->val])
            usage_error("%s takes no --%s", command->name, option->name);
    }
}

static bool measure(const struct command *command, struct request *request) {
    if (command->run == partitions && request->config.offload != NULL)
        usage_error("partitions runs every partition, so it takes no --offload");
    if (fz_algorithm_find(request->algorithm) == NULL)
        usage_error("--alg takes [e]FrodoKEM-{640,976,1344}-{SHAKE,AES}");

    fz_device *device;
    fz_report opening = FZ_REPORT_INIT;
    if (fz_device_open(&device, &request->config, &opening) != FZ_OK)
        return fail("%s", opening.message);
    request->config.device = device;
    const bool succeeded = command->run(request);
    fz_device_close(device);
    return flush_output() && succeeded;
}

/* The next file or device to be opened would take a closed stream's number, and get its output.
 * What takes its place faces the wrong way, so that using it is still an error. */
static void fill_closed_streams(void) {
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        if (fcntl(stream, F_GETFD) < 0)
            open("/dev/null", stream == STDOUT_FILENO ? O_RDONLY : O_WRONLY);
    }
}

int main(int argc, char **argv) {
    struct request request = {.config = FZ_CONFIG_INIT};
    bool given['z' + 1] = {false};
    fill_closed_streams();
    parse_options(&request, given, argc, argv);
    const struct command *command = find_command(optind == argc - 1 ? argv[optind] : "");
    check_options(command, given);
    const bool succeeded = command->measures ? measure(command, &request) : command->run(&request);
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
