/* Looks for anything that an operation leaves of its secrets, in whatever form.
 *
 *   residue wiping|leaving ALGORITHM CPU OFFLOAD FLAGS
 *
 * Two forks of one process run the operation with the same public inputs and different secrets. Any
 * byte in which they then differ, apart from the outputs, derives from a secret. Prints the count
 * of such bytes for each operation and region. "leaving" turns the library's wiping off. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include "device/job.h"
#include "kem/kem.h"
#include "subject.h"

enum { STACK_BYTES = 131072, HEAP_BYTES = 131072, ALIGNMENT = 64 };

static _Alignas(ALIGNMENT) uint8_t stack[STACK_BYTES], heap[HEAP_BYTES];
static size_t heap_used;
static bool wiping;

static const struct {
    const char *name;
    const void *memory;
    size_t bytes;
} REGIONS[] = {
    {"stack", stack, sizeof stack},
    {"context", heap, sizeof heap},
    {"cache", &cached, sizeof cached},
    {"dma", &uncached, sizeof uncached},
};
enum { REGION_COUNT = sizeof REGIONS / sizeof *REGIONS };
typedef uint8_t snapshot[REGION_COUNT][sizeof(struct dma_memory)];

void *__wrap_malloc(size_t size) {
    void *block = heap + heap_used;
    heap_used += (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    return heap_used <= sizeof heap ? block : NULL;
}
void *__wrap_calloc(size_t count, size_t size) {
    return __wrap_malloc(count * size);
}
void *__wrap_aligned_alloc(size_t alignment, size_t size) {
    return alignment <= ALIGNMENT ? __wrap_malloc(size) : NULL;
}

void __real_fz_wipe(void *memory, size_t length);
void __wrap_fz_wipe(void *memory, size_t length) {
    /* Wiping a job's draft is also what starts the next one. */
    __real_fz_wipe(memory, wiping || length == sizeof(struct fz_draft) ? length : 0);
}
void __real_fz_wipe_aligned(const struct fz_cpu *cpu, void *memory, size_t bytes);
void __wrap_fz_wipe_aligned(const struct fz_cpu *cpu, void *memory, size_t bytes) {
    __real_fz_wipe_aligned(cpu, memory, wiping ? bytes : 0);
}
void __real_fz_wipe_stack(const struct fz_cpu *cpu, size_t bytes);
void __wrap_fz_wipe_stack(const struct fz_cpu *cpu, size_t bytes) {
    __real_fz_wipe_stack(cpu, wiping ? bytes : 0);
}

/* Swapping pairs of bytes keeps the entries of S in range. */
static void alter(uint8_t *bytes, size_t length) {
    for (size_t i = 0; i + 4 <= length; i += 4) {
        const uint8_t swapped[] = {bytes[i + 2], bytes[i + 3], bytes[i], bytes[i + 1]};
        memcpy(bytes + i, swapped, sizeof swapped);
    }
}

static fz_kem *kem;
static enum operation operation;
static fz_status status;

static void run_operation(void) {
    status = operate(kem, operation);
}

static void run_in_fork(snapshot *after) {
    /* Taken once, so that both forks start from the same registers. */
    static ucontext_t start;
    static ucontext_t end;
    if (!start.uc_link) {
        getcontext(&start);
        start.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
        start.uc_link = &end;
    }
    const pid_t child = fork();
    if (child == 0) {
        makecontext(&start, run_operation, 0);
        swapcontext(&end, &start);
        for (size_t i = 0; i < REGION_COUNT; i++)
            memcpy((*after)[i], REGIONS[i].memory, REGIONS[i].bytes);
        _exit(status != FZ_OK && status != FZ_ERROR_KEY);
    }
    int outcome = 1;
    if (waitpid(child, &outcome, 0) != child || outcome != 0)
        exit(1);
}

int main(int argc, char **argv) {
    snapshot *snapshots =
        mmap(NULL, 2 * sizeof(snapshot), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (argc != 6 || snapshots == MAP_FAILED)
        return 1;
    wiping = strcmp(argv[1], "wiping") == 0;
    kem = open_subject(argv + 2);

    for (operation = KEYGEN; operation < OPERATIONS; operation++) {
        /* The check's verdict is public. An altered S fails it, so this one must too. */
        if (operation > DECAPS)
            values.sk[fz_secret_at(fz_params_of(fz_kem_algorithm(kem)))] ^= 1;
        run_in_fork(&snapshots[0]);
        for_secrets(kem, operation, alter);
        run_in_fork(&snapshots[1]);
        for_secrets(kem, operation, alter);
        for (size_t i = 0; i < REGION_COUNT; i++) {
            size_t differing = 0;
            for (size_t at = 0; at < REGIONS[i].bytes; at++)
                differing += snapshots[0][i][at] != snapshots[1][i][at];
            printf("%s %s %zu\n", OPERATION_NAMES[operation], REGIONS[i].name, differing);
        }
        /* The next operations need a real key and ciphertext. */
        if (operation < DECAPS && operate(kem, operation))
            return 1;
    }
    return 0;
}
