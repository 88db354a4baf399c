// The first words of a job's last plain SHAKE, which a later command can start from.
#pragma once

#include "messages.h"

using chain_index = ap_uint<bits_for(FZ_CHAIN_WORDS - 1)>;

struct chain {
    word words[FZ_CHAIN_WORDS];
    bool written[FZ_CHAIN_WORDS];

    void keep(int index, word data) {
#pragma HLS INLINE
    keep_word:
        for (int i = 0; i < FZ_CHAIN_WORDS; i++) {
            if (index == i) {
                words[i] = data;
                written[i] = true;
            }
        }
    }

    void forget() {
#pragma HLS INLINE
    forget_words:
        for (int i = 0; i < FZ_CHAIN_WORDS; i++) {
            words[i] = 0;
            written[i] = false;
        }
    }
};
