/* Counts Linux's instructions in each visit to it: from leaving user space to coming back, with any
 * interrupts and task switches on the way.
 *
 * Option: out=FILE. A visit that enters a module gives one line of { ADDRESS COUNT }, by block. */
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "qemu_plugin.h"

/* The memory map of 32-bit ARM. */
static const uint64_t MODULES = 0xBF000000, KERNEL = 0xC0000000;

struct tally {
    struct tally *next; /* of those that this visit has run */
    uint64_t address, instructions, runs;
};

static FILE *out;
static struct tally *visited;
static bool entered_module;

static void in_linux(unsigned cpu, void *context) {
    struct tally *tally = context;
    (void)cpu;
    entered_module |= tally->address < KERNEL;
    if (tally->runs++ == 0) {
        tally->next = visited;
        visited = tally;
    }
}

static void in_user_space(unsigned cpu, void *context) {
    (void)cpu, (void)context;
    for (; visited; visited = visited->next) {
        if (entered_module)
            fprintf(out, "%" PRIu64 " %" PRIu64 " ", visited->address,
                    visited->runs * visited->instructions);
        visited->runs = 0;
    }
    if (entered_module && (fputc('\n', out) == EOF || fflush(out)))
        abort();
    entered_module = false;
}

static void translated(plugin_id id, struct block *block) {
    const uint64_t address = qemu_plugin_tb_vaddr(block);
    (void)id;
    if (address < MODULES) {
        qemu_plugin_register_vcpu_tb_exec_cb(block, in_user_space, NO_REGISTERS, NULL);
        return;
    }
    struct tally *tally = malloc(sizeof *tally);
    if (!tally)
        abort();
    *tally = (struct tally){.address = address, .instructions = qemu_plugin_tb_n_insns(block)};
    qemu_plugin_register_vcpu_tb_exec_cb(block, in_linux, NO_REGISTERS, tally);
}

int qemu_plugin_version = 1;

int qemu_plugin_install(plugin_id id, const void *system, int count, char **options) {
    (void)system;
    if (count == 1 && strncmp(options[0], "out=", strlen("out=")) == 0)
        out = fopen(options[0] + strlen("out="), "w");
    qemu_plugin_register_vcpu_tb_trans_cb(id, translated);
    return out ? 0 : -1;
}
