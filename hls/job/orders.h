// The orders that a command gives to the other processes.
#pragma once

#include "job/command.h"

inline route route_of(const command &c) {
#pragma HLS INLINE
    const bool operand = c.loads || c.multiplies;
    route path = {};
    path.sampled = c.sampled;
    path.to_reply = !operand;
    path.to_multiplier = operand || c.keeps;
    path.set = c.set;
    return path;
}

inline hash_order hash_order_of(const command &c) {
#pragma HLS INLINE
    hash_order order = {};
    order.bytes = (c.chained.to_uint() * 8 | (c.has_domain ? 1 : 0)) + c.size;
    order.has_domain = c.has_domain;
    order.domain = c.domain;
    order.squeeze.shake256 = c.shake256;
    order.squeeze.words = c.count;
    order.squeeze.path = route_of(c);
    order.squeeze.activity = c.sampled      ? FZ_ACTIVITY_NOISE
                             : c.matrix_row ? FZ_ACTIVITY_MATRIX
                                            : FZ_ACTIVITY_HASH;
    return order;
}

inline reply_order reply_order_of(const command &c, const extent &e) {
#pragma HLS INLINE
    reply_order order = {};
    order.from = c.whole_kem()  ? reply_order::KEM
                 : c.multiplies ? reply_order::MULTIPLIER
                                : reply_order::SAMPLER;
    order.words = e.output_words;
    return order;
}

inline kem_order kem_order_of(const command &c) {
#pragma HLS INLINE
    kem_order order = {};
    order.operation = c.keygen   ? kem_order::KEYGEN
                      : c.encaps ? kem_order::ENCAPS
                                 : kem_order::DECAPS;
    order.set = c.set;
    order.source = c.source;
    order.ephemeral = c.ephemeral;
    order.seed_first = c.seed_first;
    return order;
}

inline kem_order erase_order() {
#pragma HLS INLINE
    kem_order order = {};
    order.operation = kem_order::ERASE;
    order.set = FZ_SET_640;
    order.source = FZ_SOURCE_HOST;
    return order;
}

// For a task that visits the secret's eight rows, or as many of sums.
inline multiplier_order secret_order(int task, row_length words) {
#pragma HLS INLINE
    multiplier_order order = {};
    order.task = task;
    order.matrix.source = FZ_SOURCE_HOST;
    order.matrix.rows = task == multiplier_order::WIPE ? 1 : FZ_SECRET_ROWS;
    order.matrix.words = words;
    return order;
}

inline multiplier_order multiplier_order_of(const command &c, const extent &e) {
#pragma HLS INLINE
    multiplier_order order = secret_order(multiplier_order::LOAD, e.matrix_words);
    order.packed = c.packed;
    if (c.multiplies) {
        order.task = c.left_product ? multiplier_order::SA : multiplier_order::AS;
        order.matrix.source = c.source;
        order.matrix.rows = c.count;
    }
    return order;
}
