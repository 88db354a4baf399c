/* Keccak-f[1600] for any type of lane. Define KECCAK_PERMUTE (the function's name), KECCAK_LANE
 * and KECCAK_ROTATE(lane, bits), then include this file; once for each type. */

#define KECCAK_JOIN_(a, b) a##b
#define KECCAK_JOIN(a, b) KECCAK_JOIN_(a, b)
#define KECCAK_ROUND KECCAK_JOIN(KECCAK_PERMUTE, _round)

/* One output plane at a time, which keeps few values live. */
FZ_INLINE void KECCAK_ROUND(KECCAK_LANE *restrict out, const KECCAK_LANE *restrict in,
                            uint64_t constant) {
    static const uint8_t rho[FZ_KECCAK_LANES] = {0,  1,  62, 28, 27, 36, 44, 6,  55, 20, 3,  10, 43,
                                                 25, 39, 41, 45, 15, 21, 8,  18, 2,  61, 56, 14};
    KECCAK_LANE parity[5];
    KECCAK_LANE theta[5];
    FZ_UNROLL
    for (int x = 0; x < 5; x++)
        parity[x] = in[x] ^ in[x + 5] ^ in[x + 10] ^ in[x + 15] ^ in[x + 20];
    FZ_UNROLL
    for (int x = 0; x < 5; x++)
        theta[x] = parity[(x + 4) % 5] ^ KECCAK_ROTATE(parity[(x + 1) % 5], 1);
    FZ_UNROLL
    for (int y = 0; y < 5; y++) {
        KECCAK_LANE plane[5];
        FZ_UNROLL
        for (int x = 0; x < 5; x++) {
            const int column = (x + 3 * y) % 5;
            const int source = column + 5 * x;
            plane[x] = KECCAK_ROTATE(in[source] ^ theta[column], rho[source]);
        }
        FZ_UNROLL
        for (int x = 0; x < 5; x++) {
            const KECCAK_LANE lane = plane[x] ^ (~plane[(x + 1) % 5] & plane[(x + 2) % 5]);
            out[x + 5 * y] = x + y == 0 ? lane ^ constant : lane;
        }
    }
}

FZ_OWN_FRAME void KECCAK_PERMUTE(KECCAK_LANE *lanes) {
    KECCAK_LANE other[FZ_KECCAK_LANES];
    for (int round = 0; round < FZ_KECCAK_ROUNDS; round += 2) {
        KECCAK_ROUND(other, lanes, fz_keccak_round_constants[round]);
        KECCAK_ROUND(lanes, other, fz_keccak_round_constants[round + 1]);
    }
}

#undef KECCAK_ROUND
#undef KECCAK_PERMUTE
#undef KECCAK_LANE
#undef KECCAK_ROTATE
