// Puts the reply on the AXI stream, and sums it as it leaves. Control says how many words to take
// from which stream, so the order of the reply depends on no process's latency.
#pragma once

#include "frodo_kernel.h"
#include "messages.h"

static void send_reply(hls::stream<reply_order> &orders, hls::stream<word> &sampled,
                       hls::stream<word> &products, kem_stream<word> &kem_output,
                       hls::stream<trailer_word> &trailer, hls::stream<axis_beat> &reply,
                       hls::stream<token> &sending, hls::stream<token> &sent) {
#pragma HLS INLINE off
#pragma HLS PIPELINE II = 1 style = flp
#pragma HLS LATENCY min = 1 max = 1
    static bool busy = false;
    static word sum = 0;
#pragma HLS reset variable = busy
#pragma HLS reset variable = sum
    static reply_order order;
    static bool has_begun;

    const reply_order now = order;
    const bool closes = now.from == reply_order::TRAILER;
    const bool ends = now.words == 1;
    // Output that is left over is a fault, as at the roll call. Once the trailer has begun, any
    // output is the next job's.
    const bool at_rest = has_begun || (sampled.empty() && products.empty() && kem_output.empty());
    trailer_word next = {};
    const bool sends =
        busy && (closes                                ? at_rest && trailer.read_nb(next)
                 : now.from == reply_order::SAMPLER    ? sampled.read_nb(next.data)
                 : now.from == reply_order::MULTIPLIER ? products.read_nb(next.data)
                                                       : kem_output.read_nb(next.data));
    if (!busy) {
        busy = orders.read_nb(order);
        has_begun = false;
    } else if (sends) {
        busy = !ends;
        has_begun = true;
        order.words--;
    }
    if (!sends) {
        return;
    }

    const word so_far = fz_check_step(sum, next.data);
    if (!closes || ends) {
        sum = closes ? 0 : so_far;
    }
    axis_beat beat = {};
    beat.data = next.is_check ? so_far : next.data;
    beat.keep = 0xFF;
    beat.strb = 0xFF;
    beat.last = closes && ends ? 1 : 0;
    reply.write(beat);
    notify(sending);
    if (ends && !closes && now.from != reply_order::SAMPLER) {
        notify(sent);
    }
}
