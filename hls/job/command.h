// What a command word means, and whether it is allowed.
#pragma once

#include "kem/parts.h"

struct command {
    bool ends, identifies, hashes, samples, loads, multiplies, left_product; // the operation
    bool keygen, encaps, decaps;
    bool ephemeral, seed_first, checks, packed, sampled, keeps, generates, matrix_row;
    bool shake256, has_domain;
    uint8_t domain;
    set_id set;
    source_id source;
    ap_uint<4> chained;
    uint16_t size, count;
    ap_uint<14> message_words; // of a SHAKE, chained ones included

    bool whole_kem() const { return WHOLE_KEM && (keygen || encaps || decaps); }
    bool uses_multiplier() const { return multiplies || loads || keeps; }
    bool chains() const { return hashes && !sampled; }
};

// What the job has built up so far.
struct job_state {
    reply_length promised;   // words of output
    row_length secret_words; // in a row of the secret that is waiting for its product, or 0
    ap_uint<bits_for(FZ_CHAIN_WORDS)> chain_words;
};

inline command fields_of(word w) {
#pragma HLS INLINE
    const uint32_t op = fz_get(w, FZ_COMMAND_OP);
    command c = {};
    c.checks = op == FZ_OP_CHECKED_END;
    c.ends = op == FZ_OP_END || c.checks;
    c.identifies = op == FZ_OP_IDENTIFY;
    c.hashes = op == FZ_OP_SHAKE;
    c.samples = op == FZ_OP_SAMPLE;
    c.loads = op == FZ_OP_SECRET;
    c.left_product = op == FZ_OP_SA;
    c.multiplies = op == FZ_OP_AS || op == FZ_OP_SA;
    c.keygen = op == FZ_OP_KEYGEN;
    c.encaps = op == FZ_OP_ENCAPS;
    c.decaps = op == FZ_OP_DECAPS;
    c.ephemeral = fz_get(w, FZ_COMMAND_EPHEMERAL) != 0;
    c.seed_first = fz_get(w, FZ_COMMAND_SEED_FIRST) != 0;
    c.packed = fz_get(w, FZ_COMMAND_PACKED) != 0;
    c.sampled = fz_get(w, FZ_COMMAND_SAMPLED) != 0;
    c.keeps = fz_get(w, FZ_COMMAND_KEEP) != 0;
    c.source = fz_get(w, FZ_COMMAND_SOURCE);
    c.matrix_row = fz_get(w, FZ_COMMAND_MATRIX_ROW) != 0;
    c.shake256 = fz_get(w, FZ_COMMAND_SHAKE256) != 0;
    c.has_domain = fz_get(w, FZ_COMMAND_HAS_DOMAIN) != 0;
    c.domain = static_cast<uint8_t>(fz_get(w, FZ_COMMAND_DOMAIN));
    c.set = fz_get(w, FZ_COMMAND_SET);
    c.chained = fz_get(w, FZ_COMMAND_CHAINED);
    c.size = static_cast<uint16_t>(fz_get(w, FZ_COMMAND_SIZE));
    c.count = static_cast<uint16_t>(fz_get(w, FZ_COMMAND_COUNT));
    return c;
}

// Sets the fields that its operation ignores to nothing.
inline command decode(command c) {
#pragma HLS INLINE
    c.message_words = (c.size + (c.chained.to_uint() * 8 | 7)) / 8;
    c.packed = c.loads && c.packed;
    c.sampled = c.samples || (c.hashes && c.sampled);
    c.keeps = c.sampled && c.keeps;
    c.source = c.multiplies || c.whole_kem() ? c.source.to_int() : 0;
    c.generates = c.multiplies && c.source != FZ_SOURCE_HOST;
    c.set = c.sampled || c.multiplies || c.whole_kem() ? c.set.to_int() : 0;
    c.chained = c.hashes || c.generates ? c.chained.to_int() : 0;
    return c;
}

// A flipped bit in one of these fields would give a job that is sound, but hashes no seed or leaves
// rows of A out. So their parities are noted as they arrive, and compared when they are used.
inline ap_uint<2> parities_of(const command &c) {
#pragma HLS INLINE
    const bool chained = c.hashes && c.chained.xor_reduce();
    return (chained ? 1 : 0) | (ap_uint<16>(c.count).xor_reduce() ? 2 : 0);
}

// The sizes that follow from a command. They mean nothing unless it is in range.
struct extent {
    ap_uint<17> output_words;
    uint16_t input_words; // of one row, chained ones included
    row_count input_rows;
    row_length matrix_words; // in a row of the matrix that is loaded or multiplied
    reply_length room;       // for output, in this job
    bool in_range, secret_suits;
};

inline bool is_in_range(const command &c) {
#pragma HLS INLINE
    const unsigned n = row_words(c.set).to_uint() * WORD_ENTRIES;
    const bool counted = c.hashes || c.samples || c.multiplies;
    const bool secret_fits = c.size != 0 && c.size <= FZ_MAX_N && c.size % WORD_ENTRIES == 0;
    const bool seed_whole = c.chained == 0 || c.chained == FZ_SEED_WORDS;
    const bool frodo_source = c.source == FZ_SOURCE_SHAKE || c.source == FZ_SOURCE_AES;
    return c.set < FZ_SETS && (!c.whole_kem() || frodo_source) && c.chained <= FZ_CHAIN_WORDS &&
           (!counted || c.count != 0) && (!c.multiplies || c.count <= n) &&
           (!c.generates || seed_whole) &&
           (!c.keeps || c.count >= n * FZ_SECRET_ROWS / WORD_ENTRIES) && (!c.loads || secret_fits);
}

inline bool does_secret_suit(const command &c, const job_state &job) {
#pragma HLS INLINE
    const row_length words = row_words(c.set);
    const bool uses_secret = c.multiplies || (c.whole_kem() && c.decaps);
    return !uses_secret || (c.left_product ? job.secret_words <= words : job.secret_words == words);
}

inline bool is_in_sequence(const command &c, const extent &e, const job_state &job) {
#pragma HLS INLINE
    const bool makes_secret = c.loads || c.keeps || (c.whole_kem() && !c.decaps);
    return e.secret_suits && c.chained <= job.chain_words &&
           (!c.left_product || job.secret_words * WORD_ENTRIES >= c.count) &&
           (!makes_secret || job.secret_words == 0);
}

inline extent measure(const command &c, const job_state &job) {
#pragma HLS INLINE
    extent e = {};
    e.output_words = 0;
    e.input_rows = 1;
    e.matrix_words = row_words(c.set);
    e.room = FZ_MAX_REPLY_WORDS - FZ_TRAILER_WORDS - job.promised;
    e.in_range = is_in_range(c);
    e.secret_suits = does_secret_suit(c, job);
    if (c.identifies) {
        e.output_words = e.input_words = FZ_IDENTITY_WORDS;
    } else if (c.hashes) {
        e.output_words = c.count;
        e.input_words = static_cast<uint16_t>(c.message_words.to_uint());
    } else if (c.samples) {
        e.output_words = e.input_words = c.count;
    } else if (c.loads) {
        e.matrix_words = e.input_words = c.size / WORD_ENTRIES;
        e.input_rows = c.packed ? FZ_SECRET_ROWS / 2 : FZ_SECRET_ROWS;
    } else if (c.multiplies) {
        e.output_words = c.left_product ? e.matrix_words.to_uint() * FZ_SECRET_ROWS
                                        : c.count * (unsigned{FZ_SECRET_ROWS} / WORD_ENTRIES);
        e.input_words = c.generates ? uint16_t{FZ_SEED_WORDS} : e.matrix_words.to_uint();
        e.input_rows = c.generates ? 1 : c.count;
    } else if (c.whole_kem()) {
        const kem_part in = c.keygen ? KEYGEN_IN : c.encaps ? ENCAPS_IN : DECAPS_IN;
        const kem_part out = c.keygen ? KEYGEN_OUT : c.encaps ? ENCAPS_OUT : SS;
        e.input_words = static_cast<uint16_t>(words_of(in, c.set, c.ephemeral).to_uint());
        e.output_words = words_of(out, c.set, c.ephemeral);
    }
    return e;
}

inline fz_wire_status check(const command &c, const extent &e, const job_state &job) {
#pragma HLS INLINE
    if (!(c.identifies || c.hashes || c.samples || c.loads || c.multiplies || c.whole_kem())) {
        return FZ_WIRE_UNKNOWN_OP;
    }
    if (!e.in_range) {
        return FZ_WIRE_OUT_OF_RANGE;
    }
    if ((SOURCES >> c.source.to_uint() & 1) == 0) {
        return FZ_WIRE_UNSUPPORTED;
    }
    return is_in_sequence(c, e, job) ? FZ_WIRE_OK : FZ_WIRE_BAD_SEQUENCE;
}

constexpr word name_word(unsigned index) {
    word packed = 0;
    for (unsigned i = 0; i < 8 && 8 * index + i < sizeof FZ_FABRIC_NAME; i++) {
        packed |= static_cast<word>(static_cast<uint8_t>(FZ_FABRIC_NAME[8 * index + i])) << 8 * i;
    }
    return packed;
}

inline word identity_word(ap_uint<2> index) {
#pragma HLS INLINE
    constexpr word NAME_START = name_word(0);
    constexpr word NAME_END = name_word(1);
    const word fields =
        fz_put(FZ_IDENTITY_LANES, LANES) | fz_put(FZ_IDENTITY_MULTIPLIERS, MULTIPLIERS) |
        fz_put(FZ_IDENTITY_SOURCES, SOURCES) | fz_put(FZ_IDENTITY_USES_DSP, USE_DSP ? 1 : 0) |
        fz_put(FZ_IDENTITY_CHECKS, 1) | fz_put(FZ_IDENTITY_KEM, WHOLE_KEM ? 1 : 0) |
        fz_put(FZ_IDENTITY_CONTAINS, 1);
    return index == 0 ? fields : index == 1 ? NAME_START : NAME_END;
}
