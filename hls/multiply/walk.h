// The order in which the multiplier visits a matrix: pass after pass from left to right, with
// one row in each lane. A matrix from the host has only lane 0. After each pass of A S, the lanes
// give up their sums, a word a step. The whole KEM's S'A has B as two more words of each row, whose
// sums make the 8 x 8 square S'B.
#pragma once

#include "messages.h"

constexpr int SQUARE_COLUMN = MAX_ROW_WORDS; // where the square lies among the sums

using lane_count = ap_uint<bits_for(LANES)>;
using step_index = ap_uint<bits_for(std::max<int>(WORD_STEPS, FZ_SECRET_ROWS) - 1)>;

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

// What follows from an order. It is worked out once, since the next step depends on it.
struct walk_plan {
    bool from_operands, from_unpacker, from_lanes;
    bool starts_on_square, ends_on_square;
    ap_uint<bits_for(std::max<int>(LANES, FZ_SECRET_ROWS))> pass_rows;
    step_index last_step; // of a word

    void start(const multiplier_order &order) {
#pragma HLS INLINE
        const bool loads = order.task == multiplier_order::LOAD;
        const bool emits = order.task == multiplier_order::EMIT;
        const bool multiplies =
            order.task == multiplier_order::AS || order.task == multiplier_order::SA;
        const bool shares_lane = SHARED_LANE && order.matrix.source == FZ_SOURCE_SHAKE;
        from_lanes = order.matrix.source != FZ_SOURCE_HOST;
        from_unpacker = multiplies && !from_lanes && WHOLE_KEM && order.for_kem;
        from_operands = loads || shares_lane || (multiplies && !from_lanes && !from_unpacker);
        starts_on_square = emits && order.matrix.words == NARROW_WORDS;
        ends_on_square = order.task == multiplier_order::WIPE ||
                         (order.task == multiplier_order::SA && order.for_kem);

        // The reply has S'A word by word, with all eight rows of each, and the whole KEM row by
        // row.
        const bool emits_columns = emits && !order.for_kem;
        pass_rows = from_lanes ? LANES : emits_columns ? FZ_SECRET_ROWS : order.packed ? 2 : 1;
        last_step = emits_columns                    ? FZ_SECRET_ROWS - 1
                    : order.packed && STEP_ROWS == 1 ? 1
                    : loads || emits                 ? 0
                                                     : WORD_STEPS - 1;
    }

    // Whether so many passes take all the rows. Each comparison is with a constant, for speed.
    bool finishes(row_count rows, int passes) const {
#pragma HLS INLINE
        return from_lanes       ? rows <= passes * LANES
               : pass_rows == 1 ? rows <= passes
               : pass_rows == 2 ? rows <= passes * 2
                                : true;
    }
};

struct walk {
    multiplier_order order; // its count of rows goes down as they are finished
    walk_plan plan;
    row_length word_index;
    secret_cursor column; // where AS needs the secret: at A's column
    secret_cursor row;    // where S'A needs it: at lane 0's row of A
    step_index step;
    bool last_word, last_pass;
    bool in_square, gives_sums;
    ap_uint<bits_for(NARROW_WORDS *LANES - 1)> sum_index, sums_left;

    void start() {
#pragma HLS INLINE
        plan.start(order);
        row = {0, 0};
        step = 0;
        last_pass = plan.finishes(order.matrix.rows, 1);
        start_pass();
    }

    bool is(int task) const { return order.task == task; }
    bool for_kem() const { return WHOLE_KEM && order.for_kem; }
    bool on_square() const { return WHOLE_KEM && in_square; }
    bool goes_on_to_square() const { return WHOLE_KEM && plan.ends_on_square && !in_square; }
    bool multiplies() const {
        return !gives_sums && (is(multiplier_order::AS) || is(multiplier_order::SA));
    }
    bool needs_words() const { return !gives_sums && (WORD_STEPS == 1 || step == 0); }

    // LOAD and EMIT visit the secret's rows in order.
    bool row_by_row() const { return is(multiplier_order::LOAD) || is(multiplier_order::EMIT); }
    unsigned secret_row() const {
        return (step.to_uint() - order.matrix.rows.to_uint()) % FZ_SECRET_ROWS;
    }

    bool first_pass() const { return row.line == 0 && row.offset == 0; }

    // The secret's rows change fastest, which keeps apart the visits to one sum of S'A.
    int row_part() const {
        return static_cast<int>(row_by_row() ? secret_row() / STEP_ROWS
                                             : step.to_uint() % ROW_PARTS);
    }
    int column_part() const { return static_cast<int>(step.to_uint() / ROW_PARTS % COLUMN_PARTS); }

    bool last_step() const { return step == plan.last_step; }
    bool ends_pass() const {
        return gives_sums
                   ? sums_left == 0
                   : last_step() && last_word && !is(multiplier_order::AS) && !goes_on_to_square();
    }
    bool ends_order() const { return ends_pass() && last_pass; }

    lane_count active_lanes() const {
        return last_pass ? lane_count(order.matrix.rows) : lane_count(plan.pass_rows);
    }

    void advance() {
#pragma HLS INLINE
        const walk at = *this;
        step = at.last_step() || at.gives_sums ? 0 : at.step.to_int() + 1;
        sum_index = at.gives_sums ? at.sum_index.to_int() + 1 : 0;
        sums_left =
            (at.gives_sums ? at.sums_left.to_int() : at.active_lanes().to_int() * NARROW_WORDS) - 1;
        if (at.ends_pass()) {
            last_pass = plan.finishes(order.matrix.rows, 2);
            order.matrix.rows -= plan.pass_rows;
            row.advance(plan.from_lanes ? LANES : 1);
            start_pass();
        } else if (at.last_step() && at.last_word && at.goes_on_to_square()) {
            in_square = true;
            word_index = SQUARE_COLUMN;
            last_word = false;
        } else if (at.last_step() && at.last_word) {
            gives_sums = true;
        } else if (at.last_step() && at.on_square()) {
            word_index++;
            last_word = true;
        } else if (at.last_step()) {
            last_word = word_index + 2 == order.matrix.words;
            word_index++;
            column.advance(WORD_ENTRIES);
        }
    }

  private:
    void start_pass() {
#pragma HLS INLINE
        in_square = plan.starts_on_square;
        word_index = on_square() ? SQUARE_COLUMN : 0;
        column = {0, 0};
        last_word = order.matrix.words == 1;
        gives_sums = false;
    }
};
