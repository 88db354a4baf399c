// How far a command's input has been fed to the unit that takes it.
#pragma once

#include "job/chain.h"
#include "job/command.h"

struct feed_position {
    uint16_t words_left; // of this row
    row_count rows_left;
    ap_uint<4> own_left; // words that come from the chain or the identity, not from the request
    chain_index own_index;
    // Comparisons would take too long, so these say whether each count is at its end.
    bool is_own, ends_row, in_last_row;

    void start(const command &c, const extent &e) {
#pragma HLS INLINE
        words_left = e.input_words;
        rows_left = e.input_rows;
        own_left = c.identifies ? ap_uint<4>(FZ_IDENTITY_WORDS) : c.chained;
        own_index = 0;
        is_own = c.identifies || c.chained != 0;
        ends_row = e.input_words == 1;
        in_last_row = e.input_rows == 1;
    }

    bool is_last() const { return ends_row && in_last_row; }

    void advance(const extent &e) {
#pragma HLS INLINE
        if (ends_row) {
            ends_row = e.input_words == 1;
            in_last_row = rows_left == 2;
            words_left = e.input_words;
            rows_left--;
        } else {
            ends_row = words_left == 2;
            words_left--;
        }
        is_own = is_own && own_left != 1;
        own_left--;
        own_index++;
    }
};
