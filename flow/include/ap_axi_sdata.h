// The part of AMD's ap_axi_sdata.h that the kernel uses. No package ships that header, so C
// simulation searches this folder last.
#pragma once

#include <ap_int.h>

template <int DATA_BITS, int USER_BITS, int ID_BITS, int DEST_BITS>
struct ap_axiu {
    static_assert(USER_BITS == 0 && ID_BITS == 0 && DEST_BITS == 0,
                  "TUSER, TID and TDEST need AMD's header: set HLS_INCLUDE");
    ap_uint<DATA_BITS> data;
    ap_uint<(DATA_BITS + 7) / 8> keep;
    ap_uint<(DATA_BITS + 7) / 8> strb;
    ap_uint<1> last;
};
