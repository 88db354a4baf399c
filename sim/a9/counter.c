/* A QEMU plugin that counts executed instructions by function, between the guest's marks.
 *
 * Options: out=FILE, and trace=on to digest the path taken and the addresses touched as well.
 * Each mark ends a line: LABEL PATH_DIGEST ADDRESS_DIGEST { FUNCTION COUNT }, separated by tabs.
 * With blocks=FILE, it also ends a line there: { ADDRESS,INSTRUCTIONS,RUNS,JUMPS } for each block.
 * Where there are no system calls, a mark is a call of a function named a9_mark_LABEL. */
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
    struct tally *next;
    struct function *function;
    uint64_t address, end, instructions;
    uint64_t runs, jumps; /* of the runs, those that did not go on at `end` */
};

static const char MARK_PREFIX[] = "a9_mark_";
static FILE *out, *blocks;
static struct tally *tallies, *previous;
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
    struct tally *tally = context;
    (void)cpu;
    if (previous && previous->end != tally->address)
        previous->jumps++;
    previous = tally;
    tally->runs++;
    tally->function->instructions += tally->instructions;
    digest(&path_digest, tally->address);
}

static void accessed(unsigned cpu, uint32_t kind, uint64_t address, void *context) {
    (void)cpu, (void)kind, (void)context;
    digest(&address_digest, address);
}

static void end_line(FILE *file) {
    if (fputc('\n', file) == EOF || fflush(file))
        abort();
}

static void end_span(a9_label next) {
    fprintf(out, "%.*s\t%" PRIx64 "\t%" PRIx64, (int)sizeof label, label.text, path_digest,
            address_digest);
    for (struct function *function = functions; function; function = function->next) {
        if (function->instructions)
            fprintf(out, "\t%s\t%" PRIu64, function->name, function->instructions);
        function->instructions = 0;
    }
    end_line(out);
    for (struct tally *tally = tallies; blocks && tally; tally = tally->next) {
        if (tally->runs)
            fprintf(blocks, "%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 " ", tally->address,
                    tally->instructions, tally->runs, tally->jumps);
        tally->runs = tally->jumps = 0;
    }
    if (blocks)
        end_line(blocks);
    label = next;
    path_digest = address_digest = 0;
}

static void marked(unsigned cpu, void *name) {
    a9_label next = {{0}};
    (void)cpu;
    snprintf(next.text, sizeof next.text, "%s", (const char *)name + strlen(MARK_PREFIX));
    end_span(next);
}

static void translated(plugin_id id, struct block *block) {
    const size_t count = qemu_plugin_tb_n_insns(block);
    const struct instruction *last = qemu_plugin_tb_get_insn(block, count - 1);
    const char *name = qemu_plugin_insn_symbol(qemu_plugin_tb_get_insn(block, 0));
    struct tally *tally = allocate(sizeof *tally);
    (void)id;
    *tally = (struct tally){.next = tallies,
                            .function = function_named(name ? name : "?"),
                            .address = qemu_plugin_tb_vaddr(block),
                            .end = qemu_plugin_insn_vaddr(last) + qemu_plugin_insn_size(last),
                            .instructions = count};
    tallies = tally;
    if (name && strncmp(name, MARK_PREFIX, strlen(MARK_PREFIX)) == 0)
        qemu_plugin_register_vcpu_tb_exec_cb(block, marked, NO_REGISTERS, (void *)name);
    qemu_plugin_register_vcpu_tb_exec_cb(block, executed, NO_REGISTERS, tally);
    for (size_t i = 0; tracing && i < tally->instructions; i++)
        qemu_plugin_register_vcpu_mem_cb(qemu_plugin_tb_get_insn(block, i), accessed, NO_REGISTERS,
                                         READS_AND_WRITES, NULL);
}

static void called(plugin_id id, unsigned cpu, int64_t number, uint64_t a, uint64_t b, uint64_t c,
                   uint64_t d, uint64_t e, uint64_t f, uint64_t g, uint64_t h) {
    (void)id, (void)cpu, (void)e, (void)f, (void)g, (void)h;
    if (number == A9_MARK_CALL)
        end_span((a9_label){.words = {(uint32_t)a, (uint32_t)b, (uint32_t)c, (uint32_t)d}});
}

int qemu_plugin_install(plugin_id id, const void *system, int count, char **options) {
    (void)system;
    for (int i = 0; i < count; i++) {
        if (!out && strncmp(options[i], "out=", strlen("out=")) == 0)
            out = fopen(options[i] + strlen("out="), "w");
        if (!blocks && strncmp(options[i], "blocks=", strlen("blocks=")) == 0)
            blocks = fopen(options[i] + strlen("blocks="), "w");
        tracing |= strcmp(options[i], "trace=on") == 0;
    }
    qemu_plugin_register_vcpu_tb_trans_cb(id, translated);
    qemu_plugin_register_vcpu_syscall_cb(id, called);
    return out ? 0 : -1;
}
