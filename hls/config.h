// The kernel's dimensions, derived from the chosen fabric, and the rules on what a fabric may be.
#pragma once

#include "frodo_protocol.h"
#include "frodo_sets.h"

#include "fabric.h"

#ifndef FZ_KEM // older headers lack it
#define FZ_KEM 0
#endif

constexpr int LANES = FZ_LANES;
constexpr int MULTIPLIERS = FZ_MULTIPLIERS;
constexpr fz_source GENERATOR = FZ_GENERATOR;
constexpr bool USE_DSP = FZ_USE_DSP;
constexpr bool WHOLE_KEM = FZ_KEM;

static_assert(LANES >= 1 && LANES <= 16, "a fabric has 1 to 16 lanes");
static_assert(MULTIPLIERS >= 1 && MULTIPLIERS <= 32 && 32 % MULTIPLIERS == 0,
              "a lane has 1, 2, 4, 8, 16 or 32 multipliers");
static_assert(LANES == 1 || MULTIPLIERS == 32,
              "one lane outruns fewer than 32 multipliers: add multipliers before lanes");
static_assert(GENERATOR != FZ_SOURCE_HOST, "the generator is shake, aes or trivium");
static_assert(sizeof FZ_FABRIC_NAME <= 8 * (FZ_IDENTITY_WORDS - 1) + 1,
              "a fabric's name has at most 16 characters");

// Trivium replaces the Keccak lanes but one, whereas AES adds to them.
constexpr int KECCAK_LANES = GENERATOR == FZ_SOURCE_TRIVIUM ? 1 : LANES;
constexpr int REQUEST_STREAMS = KECCAK_LANES + (GENERATOR == FZ_SOURCE_SHAKE ? 0 : 1);
// Whether the SHAKE unit is also lane 0. If not, the whole KEM's lanes run ahead while it hashes,
// and block RAM holds what they make.
constexpr bool SHARED_LANE =
    GENERATOR == FZ_SOURCE_TRIVIUM || (GENERATOR == FZ_SOURCE_SHAKE && (!WHOLE_KEM || LANES < 4));
constexpr int ROW_DEPTH = !SHARED_LANE && WHOLE_KEM ? 2040 : 28;
constexpr unsigned SOURCES =
    1U << FZ_SOURCE_HOST | 1U << GENERATOR | (KECCAK_LANES == LANES ? 1U << FZ_SOURCE_SHAKE : 0U);

constexpr int WORD_ENTRIES = 4;
constexpr int MAX_ROW_WORDS = FZ_MAX_N / WORD_ENTRIES;

// B and the 8 x 8 matrices are two words wide.
constexpr int NARROW_WORDS = FZ_SECRET_ROWS / WORD_ENTRIES;

// In one step a lane multiplies STEP_COLUMNS entries of A by STEP_ROWS rows of the secret.
constexpr int STEP_COLUMNS = MULTIPLIERS < WORD_ENTRIES ? MULTIPLIERS : WORD_ENTRIES;
constexpr int STEP_ROWS = MULTIPLIERS / STEP_COLUMNS;
constexpr int COLUMN_PARTS = WORD_ENTRIES / STEP_COLUMNS;
constexpr int ROW_PARTS = FZ_SECRET_ROWS / STEP_ROWS;
constexpr int WORD_STEPS = COLUMN_PARTS * ROW_PARTS;

// Multiply-adds are chained in the DSPs. AS sums along a word and S'A across the lanes, so a chain
// that serves both must divide both.
constexpr int CHAIN = LANES % 4 == 0 ? 4 : LANES % 2 == 0 ? 2 : 1;
constexpr int LANE_CHAINS = STEP_COLUMNS / CHAIN;
constexpr int LANE_GROUPS = LANES / CHAIN;

// A line of the secret's memory holds whole words, for AS, and whole sets of lanes, for S'A.
constexpr int LINE_WORDS = LANE_GROUPS;
constexpr int LINE_COLUMNS = LINE_WORDS * WORD_ENTRIES;

// The width of a counter that reaches `most`.
constexpr int bits_for(int most) {
    return most < 2 ? 1 : 1 + bits_for(most / 2);
}
