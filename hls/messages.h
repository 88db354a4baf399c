// What the processes send each other.
#pragma once

#include <algorithm>
#include <ap_int.h>
#include <hls_stream.h>

#include "config.h"
#include "streams.h"

using word = uint64_t;
using entry = uint16_t; // of a matrix, modulo 2^16
using set_id = ap_uint<2>;
using source_id = ap_uint<2>;
using status_code = ap_uint<3>;
using row_count = ap_uint<bits_for(FZ_MAX_N + LANES)>;
using row_length = ap_uint<bits_for(MAX_ROW_WORDS)>;
using reply_length = ap_uint<bits_for(FZ_MAX_REPLY_WORDS)>;
using activity_id = ap_uint<bits_for(FZ_ACTIVITIES)>;
using token = bool; // only its arrival matters

// For a token whose reader is known to keep up, so that the writer need never wait.
template <class STREAM>
void notify(STREAM &tokens) {
#pragma HLS INLINE
    tokens.write_nb(true);
}

template <class STREAM>
bool arrives(STREAM &tokens) {
#pragma HLS INLINE
    token ignored = false;
    return tokens.read_nb(ignored);
}

inline entry entry_of(word w, int index) {
#pragma HLS INLINE
    return static_cast<entry>(w >> 16 * index);
}

inline word as_entry(entry value, int index) {
#pragma HLS INLINE
    return static_cast<word>(value) << 16 * index;
}

inline row_length row_words(set_id set) {
#pragma HLS INLINE
    return FZ_SET_N[set == FZ_SET_640 ? 0 : set == FZ_SET_976 ? 1 : 2] / WORD_ENTRIES;
}

struct request_word {
    word data;
    bool whole; // TKEEP is all ones
    bool last;
    bool is_header, suits_secret, suits_packed_secret;
};

// What the sampler does with a word.
struct route {
    bool sampled;
    bool to_reply;
    bool to_multiplier; // of noise, only the secret at its start
    bool for_kem;       // which takes the reply's place, and the rest of the noise
    set_id set;
};

struct routed_word {
    word data;
    route path;
    bool last; // of its command, or of its row of A
};

struct squeeze_order {
    bool shake256;
    reply_length words;
    route path;
    activity_id activity;
};

struct hash_order {
    ap_uint<17> bytes; // with the domain byte
    bool has_domain;
    uint8_t domain;
    squeeze_order squeeze;
};

// A word of a message that has its padding, apart from the final bit.
struct padded_word {
    word data;
    bool last;
    squeeze_order squeeze;
};

struct matrix_order {
    source_id source;
    row_count rows;
    row_length words;
};

struct row_request {
    word seed[FZ_SEED_WORDS];
    row_count row;
    row_length words;
};

using request_stream = fifo<row_request, 1>;
using aes_stream = stream_if<GENERATOR == FZ_SOURCE_AES, word, 8>;
using unpacked_stream = kem_stream<word, 8>;
using row_stream = fifo<word, ROW_DEPTH>;

struct multiplier_order {
    // S'A stays in the multiplier until EMIT sends it.
    enum { LOAD, AS, SA, WIPE, EMIT };
    ap_uint<3> task;
    matrix_order matrix; // LOAD, WIPE and EMIT: the shape of the secret or of the sums
    bool packed;         // LOAD: a word holds two rows
    bool for_kem;
};

struct kem_order {
    enum { KEYGEN, ENCAPS, DECAPS, ERASE };
    ap_uint<2> operation;
    set_id set;
    source_id source;
    bool ephemeral;
    bool seed_first;
};

struct digest_word {
    word data;
    bool last; // of its command
};

struct reply_order {
    enum { SAMPLER, MULTIPLIER, TRAILER, KEM };
    ap_uint<2> from;
    reply_length words;
};

struct trailer_word {
    word data;
    bool is_check; // `data` is the request's sum, which send_reply joins with its own
};

struct job_outcome {
    status_code status;
    uint16_t tag;
    reply_length words;
    bool checked;
    bool crowded; // the output has left the check no word of its own

    int closing_words() const { return FZ_TRAILER_WORDS + (checked && !crowded ? 1 : 0); }
};
