// Moves an operation's byte strings between the units, a word a cycle, and holds those that must
// wait. It also compares the two ciphertexts, and chooses between k and s.
#pragma once

#include "kem/orders.h"

inline void kem_mover(hls::stream<move_order> &orders, hls::stream<word> &request,
                      hls::stream<word> &digest, hls::stream<word> &packed,
                      hls::stream<word> &decoded, hls::stream<word> &message,
                      hls::stream<word> &reply, hls::stream<word> &seed,
                      hls::stream<packed_word> &to_unpack, hls::stream<set_word> &to_encode) {
#pragma HLS INLINE off
#pragma HLS PIPELINE II = 1 style = flp
#pragma HLS LATENCY min = 2 max = 2
    static bool busy = false;
    static bool differs = false;
#pragma HLS reset variable = busy
#pragma HLS reset variable = differs
    static move_order order;
    static word memory[KEM_MEMORY_WORDS];
#pragma HLS BIND_STORAGE variable = memory type = ram_s2p impl = bram
    // Taking an order costs a cycle, and no order visits an address twice.
#pragma HLS DEPENDENCE variable = memory inter true distance = 2

    if (!busy) {
        busy = orders.read_nb(order);
        return;
    }
    const move_order now = order;
    word arrived = 0;
    const bool moves = now.has(FROM_REQUEST)   ? request.read_nb(arrived)
                       : now.has(FROM_SHAKE)   ? digest.read_nb(arrived)
                       : now.has(FROM_PACKER)  ? packed.read_nb(arrived)
                       : now.has(FROM_DECODER) ? decoded.read_nb(arrived)
                                               : true;
    if (!moves) {
        return;
    }
    const bool last = now.words == 1;
    busy = !last;
    order.words--;
    order.address++;

    const bool recalls = now.has(FROM_MEMORY);
    const word recalled = memory[now.address];
    if (now.has(TO_MEMORY | ERASING)) {
        memory[now.address] = recalls ? 0 : arrived;
    }

    // Both k and s are read, and the verdict steers nothing but this one multiplexer.
    const bool chooses = recalls && now.has(UNLESS_DIFFERENT_THEN_REQUEST);
    const word data = !recalls || (chooses && differs) ? arrived : recalled;
    if (recalls && now.has(COMPARED_WITH_PACKER)) {
        differs |= recalled != arrived;
    } else if (chooses && last) {
        differs = false;
    }

    if (now.has(TO_SHAKE)) {
        message.write(data);
    }
    if (now.has(TO_REPLY)) {
        reply.write(data);
    }
    if (now.has(TO_GENERATOR)) {
        seed.write(data);
    }
    if (now.has(TO_UNPACKER)) {
        to_unpack.write({data, now.set, now.square});
    }
    if (now.has(TO_ENCODER)) {
        to_encode.write({data, now.set});
    }
}
