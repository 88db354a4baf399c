/* A qemu-arm plugin that counts executed instructions by function, between the guest's marks.
 *
 * Options: out=FILE, and trace=on to digest the path taken and the addresses touched as well.
 * Each mark ends a line: LABEL PATH_DIGEST ADDRESS_DIGEST { FUNCTION COUNT }, separated by tabs. */
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "mark.h"
#include "qemu_plugin.h"

int qemu_plugin_version = 1;

struct function {
    struct function *next;
    const char *name;
    uint64_t instructions;
};

struct tally {
    struct function *function;
    uint64_t address, instructions;
};

static FILE *out;
static bool tracing;
static struct function *functions;
static a9_label label = {"start"};
static uint64_t path_digest, address_digest;

static void *allocate(size_t bytes) {
    void *memory = calloc(1, bytes);
    if (!memory)
        abort();
    return memory;
}

static struct function *function_named(const char *name) {
    struct function *function = functions;
    while (function && strcmp(function->name, name) != 0)
        function = function->next;
    if (!function) {
        function = allocate(sizeof *function);
        *function = (struct function){functions, name, 0};
        functions = function;
    }
    return function;
}

/* Each step is invertible, so one differing value always changes the digest. */
static void digest(uint64_t *state, uint64_t value) {
    *state = (*state ^ value) * UINT64_C(0x9E3779B97F4A7C15);
    *state ^= *state >> 32;
}

static void executed(unsigned cpu, void *context) {
    const struct tally *tally = context;
    (void)cpu;
    tally->function->instructions += tally->instructions;
    digest(&path_digest, tally->address);
}

static void accessed(unsigned cpu, uint32_t kind, uint64_t address, void *context) {
    (void)cpu, (void)kind, (void)context;
    digest(&address_digest, address);
}

static void translated(plugin_id id, struct block *block) {
    const char *name = qemu_plugin_insn_symbol(qemu_plugin_tb_get_insn(block, 0));
    struct tally *tally = allocate(sizeof *tally);
    (void)id;
    *tally = (struct tally){function_named(name ? name : "?"), qemu_plugin_tb_vaddr(block),
                            qemu_plugin_tb_n_insns(block)};
    qemu_plugin_register_vcpu_tb_exec_cb(block, executed, NO_REGISTERS, tally);
    for (size_t i = 0; tracing && i < tally->instructions; i++)
        qemu_plugin_register_vcpu_mem_cb(qemu_plugin_tb_get_insn(block, i), accessed, NO_REGISTERS,
                                         READS_AND_WRITES, NULL);
}

static void called(plugin_id id, unsigned cpu, int64_t number, uint64_t a, uint64_t b, uint64_t c,
                   uint64_t d, uint64_t e, uint64_t f, uint64_t g, uint64_t h) {
    (void)id, (void)cpu, (void)e, (void)f, (void)g, (void)h;
    if (number != A9_MARK_CALL)
        return;
    fprintf(out, "%.*s\t%" PRIx64 "\t%" PRIx64, (int)sizeof label, label.text, path_digest,
            address_digest);
    for (struct function *function = functions; function; function = function->next) {
        if (function->instructions)
            fprintf(out, "\t%s\t%" PRIu64, function->name, function->instructions);
        function->instructions = 0;
    }
    if (fputc('\n', out) == EOF || fflush(out))
        abort();
    label = (a9_label){.words = {(uint32_t)a, (uint32_t)b, (uint32_t)c, (uint32_t)d}};
    path_digest = address_digest = 0;
}

int qemu_plugin_install(plugin_id id, const void *system, int count, char **options) {
    (void)system;
    for (int i = 0; i < count; i++) {
        if (!out && strncmp(options[i], "out=", strlen("out=")) == 0)
            out = fopen(options[i] + strlen("out="), "w");
        tracing |= strcmp(options[i], "trace=on") == 0;
    }
    qemu_plugin_register_vcpu_tb_trans_cb(id, translated);
    qemu_plugin_register_vcpu_syscall_cb(id, called);
    return out ? 0 : -1;
}
