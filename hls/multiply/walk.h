// The order in which the multiplier visits a matrix: pass after pass from left to right, with
// one row in each lane. A matrix from the host has only lane 0.
#pragma once

#include "messages.h"

using lane_count = ap_uint<bits_for(LANES)>;

// A column of the secret, as a line of its memory and an offset within that line.
struct secret_cursor {
    row_length line;
    ap_uint<bits_for(LINE_COLUMNS - 1)> offset;

    void advance(int columns) {
#pragma HLS INLINE
        const bool wraps = offset == LINE_COLUMNS - columns;
        line += wraps ? 1 : 0;
        offset = wraps ? 0 : offset.to_int() + columns;
    }
};

struct walk {
    multiplier_order order; // its count of rows goes down as they are finished
    row_length word_index;
    secret_cursor column; // where AS needs the secret: at A's column
    secret_cursor row;    // where S'A needs it: at lane 0's row of A
    ap_uint<bits_for(WORD_STEPS)> step;
    bool first_pass;

    void start(const multiplier_order &next) {
#pragma HLS INLINE
        *this = {next, 0, {0, 0}, {0, 0}, 0, true};
    }

    bool is(int task) const { return order.task == task; }
    bool from_host() const { return order.matrix.source == FZ_SOURCE_HOST; }
    bool for_kem() const { return WHOLE_KEM && order.for_kem; }
    bool emits() const { return WHOLE_KEM && is(multiplier_order::EMIT); }
    bool from_unpacker() const { return for_kem() && from_host() && !is(multiplier_order::LOAD); }
    int pass_rows() const { return from_host() ? 1 : LANES; }

    // LOAD and EMIT take one of the secret's rows a pass, and one step a word.
    bool row_by_row() const { return is(multiplier_order::LOAD) || emits(); }
    unsigned secret_row() const { return (0U - order.matrix.rows.to_uint()) % FZ_SECRET_ROWS; }

    // Which of the parts of S'B this pass adds to or emits. They count down to 0.
    unsigned narrow_part() const {
        const unsigned later_rows = order.matrix.rows.to_uint() - 1;
        const bool adds_b = from_unpacker() && is(multiplier_order::SA);
        return (emits() ? later_rows / FZ_SECRET_ROWS : adds_b ? later_rows : 0) % NARROW_PARTS;
    }

    // The secret's rows change fastest, which keeps apart the visits to one sum of S'A.
    int row_part() const {
        return static_cast<int>(row_by_row() ? secret_row() / STEP_ROWS
                                             : step.to_uint() % ROW_PARTS);
    }
    int column_part() const { return static_cast<int>(step.to_uint() / ROW_PARTS % COLUMN_PARTS); }

    bool first_step() const { return step.to_uint() % WORD_STEPS == 0; }
    bool last_step() const { return row_by_row() || step.to_uint() % WORD_STEPS == WORD_STEPS - 1; }
    bool last_word() const { return word_index + 1 == order.matrix.words; }
    bool ends_pass() const { return last_step() && last_word(); }
    bool last_pass() const { return order.matrix.rows <= pass_rows(); }
    bool ends_order() const { return ends_pass() && last_pass(); }

    lane_count active_lanes() const {
        return last_pass() ? lane_count(order.matrix.rows) : lane_count(pass_rows());
    }

    void advance() {
#pragma HLS INLINE
        if (!last_step()) {
            step++;
            return;
        }
        step = 0;
        if (!last_word()) {
            word_index++;
            column.advance(WORD_ENTRIES);
            return;
        }
        first_pass = first_pass && narrow_part() != 0;
        word_index = 0;
        column = {0, 0};
        order.matrix.rows -= pass_rows();
        row.advance(pass_rows());
    }
};
