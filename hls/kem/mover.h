// Moves an operation's byte strings between the units, a word a cycle, and holds those that must
// wait. It also compares the two ciphertexts, and chooses between k and s.
#pragma once

#include "kem/orders.h"
#include "roll_call.h"

// Beside each word lies the part that it belongs to, or 0 once it is erased. So a word that was
// never written, or was erased too soon, is never taken for a zero.
using owner_id = ap_uint<bits_for(C1 + 1)>;
using owned_word = ap_uint<64 + bits_for(C1 + 1)>;

// The verdict on a ciphertext is kept twice, in flags of opposite sense. One goes by a move's path
// and the other by its part, so that no one flipped bit accepts an altered ciphertext.
struct verdict {
    bool matches, differs;

    bool rejects(const move_order &move) const {
        return (move.rejects_implicitly() && !matches) || (move.part == int{K} && differs);
    }

    void note(const move_order &move, bool same, bool last) {
#pragma HLS INLINE
        const bool recalls_ciphertext =
            move.has(ERASING) && (move.part == int{C1} || move.part == int{C2});
        matches = move.has(FROM_DECODER) || (matches && (same || !move.compares()));
        differs = differs || (recalls_ciphertext && !same);
        if (move.rejects_implicitly() && last) {
            matches = differs = false;
        }
    }
};

inline void kem_mover(hls::stream<move_order> &orders, hls::stream<word> &request,
                      hls::stream<word> &digest, hls::stream<word> &packed,
                      hls::stream<word> &decoded, hls::stream<word> &message,
                      hls::stream<word> &reply, hls::stream<word> &seed,
                      hls::stream<packed_word> &to_unpack, hls::stream<set_word> &to_encode,
                      hls::stream<token> &called, hls::stream<token> &next_called) {
#pragma HLS INLINE off
#pragma HLS PIPELINE II = 1 style = flp
#pragma HLS LATENCY min = 3 max = 3
    static bool busy = false;
    static bool faulty = false;
    static verdict ciphertext;
#pragma HLS reset variable = busy
#pragma HLS reset variable = faulty
#pragma HLS reset variable = ciphertext
    static move_order order;
    static bool at_start;
    static owned_word memory[KEM_MEMORY_WORDS];
#pragma HLS BIND_STORAGE variable = memory type = ram_s2p impl = bram latency = 2
    // Taking an order costs a cycle, and no order visits an address twice.
#pragma HLS DEPENDENCE variable = memory inter true distance = 2

    const bool starved = request.empty() && digest.empty() && packed.empty() && decoded.empty();
    answer_roll_call(called, next_called, !busy && orders.empty() && starved, faulty);
    if (!busy) {
        busy = orders.read_nb(order);
        at_start = true;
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
    const bool is_first = at_start;
    at_start = false;
    busy = !last;
    order.words--;
    order.address++;

    const bool recalls = now.has(FROM_MEMORY);
    const owner_id owner = now.part + 1;
    const owned_word held = memory[now.address];
    const word recalled = ap_uint<64>(held).to_uint64();
    if (now.has(TO_MEMORY | ERASING)) {
        memory[now.address] =
            now.has(ERASING) ? owned_word(0) : owned_word(owned_word(owner) << 64 | arrived);
    }
    faulty =
        faulty || has_odd_flags(now.path.to_uint()) || (recalls && owner_id(held >> 64) != owner);

    // Both k and s are read, and the verdict steers nothing but this one multiplexer.
    const word data = !recalls || ciphertext.rejects(now) ? arrived : recalled;
    ciphertext.note(now, recalled == arrived, last);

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
        to_unpack.write({data, now.set, now.part, is_first});
    }
    if (now.has(TO_ENCODER)) {
        to_encode.write({data, now.set});
    }
}
