/* A port onto the bare DMA model of `module_path`, with everything in view of the test. */
#ifndef BOARD_H
#define BOARD_H

#include "check.h"
#include "frodo_sim.h"
#include "frodozynq_port.h"

enum { MM2S = 0x00, S2MM = 0x30, DMACR = 0x00, DMASR = 0x04, ADDRESS = 0x18, LENGTH = 0x28 };
enum { RUN = 1, RESET = 4, BOARD_MEMORY = FZ_PORT_REQUEST_BYTES + FZ_PORT_REPLY_BYTES };
enum { REQUEST_ADDRESS = 0x10000000, REPLY_ADDRESS = REQUEST_ADDRESS + FZ_PORT_REQUEST_BYTES };

struct board {
    fz_port port;
    fz_sim *sim;
    /* The request and then the reply, as the CPU and as the DMA see them. */
    _Alignas(8) uint8_t cache[BOARD_MEMORY], ddr[BOARD_MEMORY];
    unsigned closes;
    /* A countdown to a reply with a wrong word and a fitting check, as if the fabric had erred. */
    unsigned replies_until_wrong, wrong_word;
};

/* A function of the module, by its own name. */
#define MODULE(function) (__extension__(__typeof__(&(function))) module_symbol(#function))
void *module_symbol(const char *name);

struct board *board_new(const char *options);
struct board *board_that_miscalculates(unsigned job, unsigned word);
void board_free(struct board *board);
fz_status board_open(struct board *board, fz_device **device);
void board_inject(struct board *board, const char *fault);
uint64_t board_count(const struct board *board, enum fz_sim_counter counter);
/* Whether both buffers hold only zeros, in both views. */
bool board_is_wiped(const struct board *board);

#endif
