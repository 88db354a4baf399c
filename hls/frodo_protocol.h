/* SPDX-License-Identifier: Apache-2.0 OR GPL-2.0-only */
/* The wire protocol, shared by the kernel, the library and the driver. See docs/protocol.md.
 *
 *   request = header, { command, payload }, END        in little-endian 64-bit words
 *   reply   = { each command's output }, [check], trailer
 */
#ifndef FRODO_PROTOCOL_H
#define FRODO_PROTOCOL_H

#ifdef __KERNEL__
#include <linux/types.h>
#else
#include <stdint.h>
#endif

enum {
    FZ_WIRE_MAGIC = 0x5A46,
    FZ_WIRE_VERSION = 1,
    FZ_MAX_REQUEST_WORDS = 24576, /* the size of a host's buffer; the kernel has no limit */
    FZ_MAX_REPLY_WORDS = 8192,    /* trailer included; the kernel never sends more */
    FZ_IDENTITY_WORDS = 3,        /* the FZ_IDENTITY fields, then the name padded with NULs */
    FZ_TRAILER_WORDS = 4,
    FZ_CROWDED_CHECK_WORD = 2, /* of the trailer, if the output leaves the check no room */
    FZ_SEED_WORDS = 2,         /* seedA */
    FZ_CHAIN_WORDS = 8,        /* how much of a SHAKE's output the next command can start from */
    FZ_SECRET_ROWS = 8,
    FZ_SECRET_LIMIT = 12 /* the largest magnitude of a secret's entry */
};

/* Matrix entries travel as 16 bits, four to a word. A "secret" is the 8-row matrix S^T or S'. */
enum fz_op {
    /* Closes the request. Nothing that the job loaded or computed outlives it. */
    FZ_OP_END = 1,
    /* Output: FZ_IDENTITY_WORDS. */
    FZ_OP_IDENTIFY = 2,
    /* Hashes [DOMAIN byte] || CHAINED words || SIZE bytes of payload, padded to whole words.
     * Output: COUNT words, turned into noise for SET if SAMPLED. */
    FZ_OP_SHAKE = 3,
    /* Payload: COUNT random words. Output: COUNT words of noise for SET. */
    FZ_OP_SAMPLE = 4,
    /* Payload: a secret of SIZE columns (a multiple of 4), row by row. No output. If PACKED, the
     * payload has four rows: row r has the secret's row 2r in its entries' low bytes, and row
     * 2r + 1 in their high ones. */
    FZ_OP_SECRET = 5,
    /* The first COUNT rows of A times S. The secret has n columns.
     * Output: COUNT x 8 entries, row by row. */
    FZ_OP_AS = 6,
    /* S' times the first COUNT rows of A. The secret has COUNT to n columns.
     * Output: for each group of four columns, one word from each of the 8 rows. */
    FZ_OP_SA = 7,
    /* As END, and if the job succeeds, its output is followed by
     * fz_check_step(the output's sum, the whole request's sum). Only with FZ_IDENTITY_CHECKS. */
    FZ_OP_CHECKED_END = 8,

    /* Whole operations for SET, SOURCE and EPHEMERAL, only with FZ_IDENTITY_KEM. The parts are the
     * specification's bytes, in the order in which they are needed or ready. */
    FZ_OP_KEYGEN = 9,  /* seedSE, z -> seedA, S^T, b, pkh */
    FZ_OP_ENCAPS = 10, /* pk, mu, salt -> ct, ss */
    FZ_OP_DECAPS = 11  /* ct, pkh, pk, s -> ss. It uses up a secret, which is the key's S^T. */
};

enum fz_set { FZ_SET_640, FZ_SET_976, FZ_SET_1344 };

/* Where a product takes A from. A product uses up the secret. */
enum fz_source {
    FZ_SOURCE_HOST,   /* payload: the COUNT rows */
    FZ_SOURCE_SHAKE,  /* this and below: seedA is the payload, or CHAINED = FZ_SEED_WORDS */
    FZ_SOURCE_AES,    /* only where FZ_IDENTITY_SOURCES says so */
    FZ_SOURCE_TRIVIUM /* likewise; an experiment, and not FrodoKEM */
};

enum fz_wire_status {
    FZ_WIRE_OK,
    FZ_WIRE_BAD_HEADER, /* wrong magic or version */
    FZ_WIRE_UNKNOWN_OP,
    FZ_WIRE_OUT_OF_RANGE, /* a field, a secret's entry, or the length of the reply */
    FZ_WIRE_UNSUPPORTED,  /* this fabric lacks the source */
    FZ_WIRE_BAD_SEQUENCE, /* no secret of the right width, a second one, or too little to chain */
    FZ_WIRE_TRUNCATED,    /* TLAST before END, or a partial beat */
    FZ_WIRE_OVERLONG      /* no TLAST on END */
};

/* A cycle counts towards the first of these that applies, or towards none if it is a stall. */
enum fz_activity {
    FZ_ACTIVITY_MATRIX,  /* computing: A is generated or multiplied */
    FZ_ACTIVITY_NOISE,   /* computing: noise is squeezed or sampled */
    FZ_ACTIVITY_HASH,    /* computing: any other Keccak round */
    FZ_ACTIVITY_SEND,    /* transfer: a reply word leaves */
    FZ_ACTIVITY_RECEIVE, /* transfer: a request word arrives */
    FZ_ACTIVITIES
};

#define FZ_FIELD(shift, width) ((shift) << 8 | (width))

enum fz_field {
    FZ_HEADER_MAGIC = FZ_FIELD(0, 16),
    FZ_HEADER_VERSION = FZ_FIELD(16, 8),
    FZ_HEADER_TAG = FZ_FIELD(32, 16), /* any value; the trailer repeats it */

    /* Fields that a command does not use are ignored. */
    FZ_COMMAND_OP = FZ_FIELD(0, 8),
    FZ_COMMAND_SET = FZ_FIELD(8, 2),
    FZ_COMMAND_SOURCE = FZ_FIELD(10, 2),
    FZ_COMMAND_SHAKE256 = FZ_FIELD(12, 1),
    FZ_COMMAND_HAS_DOMAIN = FZ_FIELD(13, 1),
    FZ_COMMAND_SAMPLED = FZ_FIELD(14, 1),
    FZ_COMMAND_KEEP = FZ_FIELD(15, 1), /* the noise's first 8n entries also become the secret */
    FZ_COMMAND_DOMAIN = FZ_FIELD(16, 8),
    FZ_COMMAND_CHAINED = FZ_FIELD(24, 4), /* leading output words of the job's last plain SHAKE */
    FZ_COMMAND_EPHEMERAL = FZ_FIELD(28, 1),
    FZ_COMMAND_MATRIX_ROW = FZ_FIELD(29, 1), /* this SHAKE's cycles count as the matrix's */
    FZ_COMMAND_PACKED = FZ_FIELD(30, 1),
    FZ_COMMAND_SEED_FIRST = FZ_FIELD(31, 1), /* DECAPS has pk's seedA before ct */
    FZ_COMMAND_SIZE = FZ_FIELD(32, 16),
    FZ_COMMAND_COUNT = FZ_FIELD(48, 16), /* at least 1 */

    FZ_IDENTITY_LANES = FZ_FIELD(0, 8),
    FZ_IDENTITY_MULTIPLIERS = FZ_FIELD(8, 8), /* multiply-adds a cycle in each lane */
    FZ_IDENTITY_SOURCES = FZ_FIELD(16, 8),    /* one bit for each fz_source */
    FZ_IDENTITY_USES_DSP = FZ_FIELD(24, 1),
    FZ_IDENTITY_CHECKS = FZ_FIELD(25, 1),
    FZ_IDENTITY_KEM = FZ_FIELD(26, 1),
    /* It stops at a flipped bit, and knows PACKED and SEED_FIRST. */
    FZ_IDENTITY_CONTAINS = FZ_FIELD(27, 1),

    /* The trailer's first word. Its upper half and the next two words hold a 32-bit cycle count
     * for each fz_activity, in order. */
    FZ_TRAILER_STATUS = FZ_FIELD(0, 8),
    FZ_TRAILER_VERSION = FZ_FIELD(8, 8),
    FZ_TRAILER_TAG = FZ_FIELD(16, 16),
    /* The trailer's last word. It is never zero, so it can be found in a cleared buffer. */
    FZ_TRAILER_CYCLES = FZ_FIELD(0, 32),
    FZ_TRAILER_LENGTH = FZ_FIELD(32, 16), /* of the whole reply, in words */
    FZ_TRAILER_MAGIC = FZ_FIELD(48, 16)
};

static inline uint64_t fz_field_mask(enum fz_field field) {
    return ((uint64_t)1 << (field & 0xFF)) - 1;
}

static inline uint32_t fz_get(uint64_t word, enum fz_field field) {
    return (uint32_t)(word >> (field >> 8) & fz_field_mask(field));
}

static inline uint64_t fz_put(enum fz_field field, uint64_t value) {
    return (value & fz_field_mask(field)) << (field >> 8);
}

/* A sum is a CRC-64 that starts from zero: the last 64 bits of r, for the words' bits b, where
 * r[t] = b[t] ^ r[t - FZ_CHECK_NEAR] ^ r[t - FZ_CHECK_FAR] ^ r[t - 64]. That polynomial is 1 + x
 * times a primitive one, and so sparse that neither side needs a table. */
enum { FZ_CHECK_NEAR = 32, FZ_CHECK_FAR = 45 };

static inline uint64_t fz_check_step(uint64_t sum, uint64_t word) {
    const uint64_t fed = word ^ sum ^ sum >> (64 - FZ_CHECK_NEAR) ^ sum >> (64 - FZ_CHECK_FAR);
    return fed ^ fed << FZ_CHECK_NEAR ^ fed << FZ_CHECK_FAR;
}

static inline uint32_t fz_activity_cycles(const uint64_t *trailer, enum fz_activity activity) {
    const unsigned half = (unsigned)activity + 1;
    return (uint32_t)(trailer[half / 2] >> 32 * (half % 2));
}

#endif
