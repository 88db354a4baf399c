/* Planted faults, each of which one of the checks must catch. The linker's --wrap puts them in. */
#include <string.h>

#include "kem/cpu/cpu.h"

void __wrap_fz_select(uint8_t *out, const uint8_t *if_equal, const uint8_t *otherwise, size_t bytes,
                      uint32_t difference);
void __wrap_fz_decode(uint8_t *message, const fz_entry *c, unsigned bits, unsigned log_q);
__attribute__((weak)) void __real_fz_decode(uint8_t *message, const fz_entry *c, unsigned bits,
                                            unsigned log_q);
void __wrap_fz_wipe(void *memory, size_t length);

/* A branch on whether the ciphertext was valid. */
void __wrap_fz_select(uint8_t *out, const uint8_t *if_equal, const uint8_t *otherwise, size_t bytes,
                      uint32_t difference) {
    memmove(out, if_equal, bytes);
    if (difference)
        memmove(out, otherwise, bytes);
}

/* An address that depends on the message. */
void __wrap_fz_decode(uint8_t *message, const fz_entry *c, unsigned bits, unsigned log_q) {
    static volatile uint8_t table[256];
    __real_fz_decode(message, c, bits, log_q);
    (void)table[message[0]];
}

/* Buffers that are left as they are. */
void __wrap_fz_wipe(void *memory, size_t length) {
    (void)memory, (void)length;
}
