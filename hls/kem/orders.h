// What the processes of the whole KEM send each other.
#pragma once

#include "kem/parts.h"

using kem_address = ap_uint<bits_for(KEM_MEMORY_WORDS)>;

using part_id = ap_uint<bits_for(C1)>;

enum move_path : uint16_t {
    FROM_REQUEST = 1 << 0,
    FROM_SHAKE = 1 << 1,
    FROM_PACKER = 1 << 2,
    FROM_DECODER = 1 << 3,
    FROM_MEMORY = 1 << 4,
    ERASING = 1 << 5,
    TO_MEMORY = 1 << 6,
    TO_SHAKE = 1 << 7,
    TO_REPLY = 1 << 8,
    TO_GENERATOR = 1 << 9,
    TO_UNPACKER = 1 << 10,
    TO_ENCODER = 1 << 11,
    // Makes the number of flags even, so that a flipped one shows.
    PARITY = 1 << 12,
    // Every part's last use erases it, so an operation leaves nothing behind.
    OUT_OF_MEMORY = FROM_MEMORY | ERASING
};

constexpr bool has_odd_flags(unsigned path) {
    bool odd = false;
    for (unsigned flag = 1; flag <= PARITY; flag *= 2) {
        odd = odd != ((path & flag) != 0);
    }
    return odd;
}

struct move_order {
    ap_uint<bits_for(PARITY)> path;
    part_id part; // if it may wait in the memory
    kem_address address, words;
    set_id set;

    bool has(int flag) const { return (path.to_int() & flag) != 0; }
    // A move with the memory as one of two sources is one of these.
    bool compares() const { return has(FROM_MEMORY) && has(FROM_PACKER); }
    bool rejects_implicitly() const { return has(FROM_MEMORY) && has(FROM_REQUEST); }
};

// With no THEN, the sum stays in the adder.
enum add_path : uint16_t {
    START = 1 << 0, // from zero, whatever an earlier operation left
    ADD_NOISE = 1 << 1,
    ADD_PRODUCT = 1 << 2,
    ADD_ENCODED = 1 << 3,
    ADD_NOT_C = 1 << 4, // C - B'S is the complement of (the complement of C) + B'S
    THEN_PACK = 1 << 5,
    THEN_DECODE = 1 << 6,
    THEN_ERASE = 1 << 7
};

struct add_order {
    ap_uint<bits_for(THEN_ERASE)> path;
    kem_address words;
    set_id set;
    bool square;

    bool has(int flag) const { return (path.to_int() & flag) != 0; }
};

struct set_word {
    word data;
    set_id set;
};

struct packed_word {
    word data;
    set_id set;
    part_id part; // B, C1 or C2
    bool first;   // of its part
};

inline bool has_15_bits(set_id set) {
#pragma HLS INLINE
    static_assert(FZ_LOG_Q(640) == 15 && FZ_LOG_Q(976) == 16 && FZ_LOG_Q(1344) == 16,
                  "the packer knows two widths");
    return set == FZ_SET_640;
}

inline int key_bits(set_id set) {
#pragma HLS INLINE
    return set == FZ_SET_640   ? FZ_KEY_BITS(640)
           : set == FZ_SET_976 ? FZ_KEY_BITS(976)
                               : FZ_KEY_BITS(1344);
}

// Packed entries are one string of bits, from the top of the first byte on.
inline word reverse_bytes(word w) {
#pragma HLS INLINE
    word reversed = 0;
reverse:
    for (int i = 0; i < 8; i++) {
        reversed = reversed << 8 | (w >> 8 * i & 0xFF);
    }
    return reversed;
}
