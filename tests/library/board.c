#include "board.h"

#include <dlfcn.h>

#include "frodo_protocol.h"

enum { CYCLES_PER_WAIT = 1000000 };

void *module_symbol(const char *name) {
    static void *module;
    if (!module)
        module = dlopen(module_path, RTLD_NOW);
    void *symbol = module ? dlsym(module, name) : NULL;
    CHECK(symbol);
    return symbol;
}

static uint8_t *ddr_at(struct board *board, uint32_t address, size_t size) {
    const bool inside =
        address >= REQUEST_ADDRESS && address - REQUEST_ADDRESS + size <= BOARD_MEMORY;
    return inside ? board->ddr + (address - REQUEST_ADDRESS) : NULL;
}

static int read_memory(void *board, uint32_t address, void *data, size_t size) {
    const uint8_t *source = ddr_at(board, address, size);
    return !(source && memcpy(data, source, size));
}

static int write_memory(void *board, uint32_t address, const void *data, size_t size) {
    uint8_t *target = ddr_at(board, address, size);
    return !(target && memcpy(target, data, size));
}

static fz_sim *sim_of(void *board) {
    return ((struct board *)board)->sim;
}

static fz_status read32(void *board, uint32_t offset, uint32_t *value) {
    *value = MODULE(fz_sim_read)(sim_of(board), offset);
    return FZ_OK;
}

static fz_status write32(void *board, uint32_t offset, uint32_t value) {
    MODULE(fz_sim_write)(sim_of(board), offset, value);
    return FZ_OK;
}

static fz_status copy(const struct board *board, uint8_t *to, const uint8_t *from,
                      fz_buffer_id buffer, size_t length) {
    const size_t start = buffer == FZ_BUFFER_REPLY ? FZ_PORT_REQUEST_BYTES : 0;
    CHECK(length <= board->port.buffers[buffer].size);
    memcpy(to + start, from + start, length);
    return FZ_OK;
}

static fz_status sync_to_device(void *context, fz_buffer_id buffer, size_t length) {
    struct board *board = context;
    return copy(board, board->ddr, board->cache, buffer, length);
}

static void miscalculate(uint64_t *reply, size_t words, size_t wrong) {
    const size_t check = words - FZ_TRAILER_WORDS - 1;
    uint64_t change = fz_check_step(0, 1);
    for (size_t word = wrong; word < check; word++)
        change = fz_check_step(change, 0);
    reply[wrong] ^= 1;
    reply[check] ^= change;
}

static fz_status sync_from_device(void *context, fz_buffer_id buffer, size_t length) {
    struct board *board = context;
    const bool due = board->replies_until_wrong == 1;
    board->replies_until_wrong -= board->replies_until_wrong > 0;
    if (due)
        miscalculate((uint64_t *)(board->ddr + FZ_PORT_REQUEST_BYTES), length / 8,
                     board->wrong_word);
    return copy(board, board->cache, board->ddr, buffer, length);
}

/* Runs until the fabric is at rest. It never gives up, so only the driver's deadline ends a wait.
 */
static fz_status wait(void *board) {
    while (MODULE(fz_sim_run)(sim_of(board), CYCLES_PER_WAIT)) {
    }
    return FZ_OK;
}

static void count_close(void *board) {
    ((struct board *)board)->closes++;
}

struct board *board_new(const char *options) {
    struct board *board = calloc(1, sizeof *board);
    CHECK(board);
    memset(board->cache, 0xC5, BOARD_MEMORY);
    memset(board->ddr, 0xD5, BOARD_MEMORY);
    const struct fz_sim_memory memory = {board, read_memory, write_memory};
    board->sim = MODULE(fz_sim_open)(&memory, options, report.message, sizeof report.message);
    CHECK(board->sim);
    board->port = (fz_port){
        .size = sizeof(fz_port),
        .context = board,
        .buffers = {{REQUEST_ADDRESS, board->cache, FZ_PORT_REQUEST_BYTES},
                    {REPLY_ADDRESS, board->cache + FZ_PORT_REQUEST_BYTES, FZ_PORT_REPLY_BYTES}},
        .read32 = read32,
        .write32 = write32,
        .sync_to_device = sync_to_device,
        .sync_from_device = sync_from_device,
        .wait = wait,
        .close = count_close,
    };
    return board;
}

struct board *board_that_miscalculates(unsigned job, unsigned word) {
    struct board *board = board_new(NULL);
    board->replies_until_wrong = job;
    board->wrong_word = word;
    return board;
}

void board_free(struct board *board) {
    MODULE(fz_sim_close)(board->sim);
    free(board);
}

/* The timeout can be short on any machine, since `wait` returns only when the job is over. */
fz_status board_open(struct board *board, fz_device **device) {
    const fz_config config = {.size = sizeof config, .port = &board->port, .timeout_ms = 20};
    return fz_device_open(device, &config, &report);
}

void board_inject(struct board *board, const char *fault) {
    CHECK(MODULE(fz_sim_inject)(board->sim, fault) == 0);
}

uint64_t board_count(const struct board *board, enum fz_sim_counter counter) {
    return MODULE(fz_sim_count)(board->sim, counter);
}

bool board_is_wiped(const struct board *board) {
    return all_are(board->cache, BOARD_MEMORY, 0) && all_are(board->ddr, BOARD_MEMORY, 0);
}
