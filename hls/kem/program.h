// FrodoKEM's three operations, as in draft-longa-cfrg-frodokem. The compiler turns them into the
// table that kem_sequencer reads.
//
// A step only starts work, and each unit does its steps in order. So hash, sample and multiply come
// before the moves that bring their input and take their output. Lanes of their own start on A as
// soon as they have its seed, and the SHAKE unit goes on meanwhile. Where it is a lane, it cannot.
#pragma once

#include "kem/orders.h"

struct kem_step {
    enum { DONE, MOVE, HASH, SAMPLE, AWAIT_NOISE, GENERATE, AWAIT_A, MULTIPLY, ADD };
    enum { ALWAYS, IF_SEED_FIRST, UNLESS_SEED_FIRST };
    uint8_t kind;
    kem_part part;   // what is moved, hashed, multiplied or added
    kem_part output; // of a hash
    uint16_t path;   // of a move or an addition; or the multiplier's task
    uint8_t only = ALWAYS;
};

enum kem_entry { ERASE = 1, KEYGEN = 4, ENCAPS = 32, DECAPS = 80, KEM_STEPS = 128 };

class kem_program {
  public:
    kem_step steps[KEM_STEPS] = {};

    constexpr kem_program() {
        erase();
        keygen();
        encaps();
        decaps();
    }

  private:
    static constexpr int KEPT_FOR_A = SHARED_LANE ? TO_MEMORY : 0;
    int next = 0;

    constexpr void keygen() {
        begin(KEYGEN);
        move(SEED_SE, FROM_REQUEST | TO_MEMORY);

        // seedA = SHAKE(z)
        hash(Z, SEED_A);
        move(Z, FROM_REQUEST | TO_SHAKE);
        take_seed_a(FROM_SHAKE | TO_MEMORY | TO_REPLY);

        // S^T, E = Sample(SHAKE(0x5F || seedSE))
        sample(KEYGEN_NOISE);
        add(MATRIX, START | ADD_NOISE);
        move(S_TRANSPOSED, FROM_SHAKE | TO_REPLY);

        // b = Pack(A S + E)
        multiply_by_a(multiplier_order::AS, FROM_MEMORY);
        add(MATRIX, ADD_PRODUCT | THEN_PACK);
        multiply(multiplier_order::WIPE, MATRIX);
        if (SHARED_LANE) {
            move(B, FROM_PACKER | TO_MEMORY | TO_REPLY);
        }

        // pkh = SHAKE(seedA || b)
        await_shake_unit();
        hash(PK, PKH);
        move(SEED_A, OUT_OF_MEMORY | TO_SHAKE);
        move(B, (SHARED_LANE ? OUT_OF_MEMORY : FROM_PACKER | TO_REPLY) | TO_SHAKE);
        move(PKH, FROM_SHAKE | TO_REPLY);
    }

    constexpr void encaps() {
        begin(ENCAPS);

        // pkh = SHAKE(pk)
        hash(PK, PKH);
        take_seed_a(FROM_REQUEST | TO_SHAKE | KEPT_FOR_A);
        move(B, FROM_REQUEST | TO_SHAKE | TO_MEMORY);
        move(PKH, FROM_SHAKE | TO_MEMORY);

        // seedSE || k = SHAKE(pkh || mu || salt)
        hash(PKH_MU_SALT, SEED_SE_K);
        move(PKH, OUT_OF_MEMORY | TO_SHAKE);
        move(MU, FROM_REQUEST | TO_SHAKE | TO_MEMORY);
        move(SALT, FROM_REQUEST | TO_SHAKE | TO_MEMORY);

        encrypt(OUT_OF_MEMORY);

        // ss = SHAKE(c1 || c2 || salt || k)
        hash(CT_K, SS);
        move(C1, FROM_PACKER | TO_SHAKE | TO_REPLY);
        move(C2, FROM_PACKER | TO_SHAKE | TO_REPLY);
        move(SALT, OUT_OF_MEMORY | TO_SHAKE | TO_REPLY);
        move(K, OUT_OF_MEMORY | TO_SHAKE);
        move(SS, FROM_SHAKE | TO_REPLY);
    }

    constexpr void decaps() {
        begin(DECAPS);
        take_seed_a(FROM_REQUEST | KEPT_FOR_A, kem_step::IF_SEED_FIRST);

        // mu' = Decode(C - B' S), where S is in the multiplier already
        multiply(multiplier_order::AS, MATRIX);
        add(SQUARE, START | ADD_PRODUCT);
        add(SQUARE, ADD_NOT_C | THEN_DECODE);
        move(C1, FROM_REQUEST | TO_UNPACKER | TO_MEMORY);
        move(C2, FROM_REQUEST | TO_UNPACKER | TO_MEMORY);
        move(SALT, FROM_REQUEST | TO_MEMORY);

        // seedSE' || k' = SHAKE(pkh || mu' || salt)
        hash(PKH_MU_SALT, SEED_SE_K);
        move(PKH, FROM_REQUEST | TO_SHAKE);
        take_seed_a(FROM_REQUEST | KEPT_FOR_A, kem_step::UNLESS_SEED_FIRST);
        move(MU, FROM_DECODER | TO_SHAKE | TO_MEMORY);
        move(SALT, FROM_MEMORY | TO_SHAKE);

        encrypt(FROM_REQUEST);

        // ss = SHAKE(c1 || c2 || salt || (k' if both parts came out the same, else s))
        hash(CT_K, SS);
        compare_with_packer(C1);
        compare_with_packer(C2);
        move(SALT, OUT_OF_MEMORY | TO_SHAKE);
        reject_implicitly();
        move(SS, FROM_SHAKE | TO_REPLY);
    }

    // From the SHAKE unit's seedSE || k to c1 || c2 at the packer.
    constexpr void encrypt(int from_b) {
        move(SEED_SE, FROM_SHAKE | TO_MEMORY);
        move(K, FROM_SHAKE | TO_MEMORY);

        // S', E', E'' = Sample(SHAKE(0x96 || seedSE))
        sample(ENCAPS_NOISE);
        add(SQUARE, START | ADD_ENCODED);
        move(MU, OUT_OF_MEMORY | TO_ENCODER);
        add(MATRIX, START | ADD_NOISE);
        add(SQUARE, ADD_NOISE);

        // B' = E' + S' A and C = Encode(mu) + E'' + S' B, as one product
        multiply_by_a(multiplier_order::SA, OUT_OF_MEMORY);
        move(B, from_b | TO_UNPACKER);
        multiply(multiplier_order::EMIT, MATRIX);
        add(MATRIX, ADD_PRODUCT | THEN_PACK);
        multiply(multiplier_order::EMIT, SQUARE);
        add(SQUARE, ADD_PRODUCT | THEN_PACK);
        multiply(multiplier_order::WIPE, MATRIX);
        await_shake_unit();
    }

    // The hash takes k if both parts were the same, and else s, which ends the request.
    constexpr void reject_implicitly() { move(K, OUT_OF_MEMORY | FROM_REQUEST | TO_SHAKE); }
    constexpr void compare_with_packer(kem_part part) {
        move(part, OUT_OF_MEMORY | FROM_PACKER | TO_SHAKE);
    }

    // A reset may have cut an operation short.
    constexpr void erase() {
        begin(ERASE);
        move(EVERYTHING, ERASING);
        add(EVERYTHING, THEN_ERASE);
    }

    // The first 8n entries go to the multiplier, and the rest to the adder.
    constexpr void sample(kem_part noise) {
        append({kem_step::SAMPLE, SEED_SE, noise, 0});
        multiply(multiplier_order::LOAD, MATRIX);
        move(SEED_SE, OUT_OF_MEMORY | TO_SHAKE);
    }

    constexpr void take_seed_a(int path, uint8_t only = kem_step::ALWAYS) {
        int step = next;
        if (SHARED_LANE) {
            move(SEED_A, path);
        } else {
            generate_a(path);
        }
        for (; step < next; step++) {
            steps[step].only = only;
        }
    }
    constexpr void multiply_by_a(int task, int from_seed) {
        if (SHARED_LANE) {
            append({kem_step::AWAIT_NOISE, {}, {}, 0});
            generate_a(from_seed);
        }
        multiply(task, A);
    }
    constexpr void generate_a(int seed_path) {
        append({kem_step::GENERATE, A, {}, 0});
        move(SEED_A, seed_path | TO_GENERATOR);
    }
    constexpr void await_shake_unit() {
        append({SHARED_LANE ? kem_step::AWAIT_A : kem_step::AWAIT_NOISE, {}, {}, 0});
    }

    constexpr void hash(kem_part message, kem_part output) {
        append({kem_step::HASH, message, output, 0});
    }
    constexpr void move(kem_part part, int path) {
        append({kem_step::MOVE,
                part,
                {},
                static_cast<uint16_t>(has_odd_flags(path) ? path | PARITY : path)});
    }
    constexpr void multiply(int task, kem_part shape) {
        append({kem_step::MULTIPLY, shape, {}, static_cast<uint16_t>(task)});
    }
    constexpr void add(kem_part shape, int path) {
        append({kem_step::ADD, shape, {}, static_cast<uint16_t>(path)});
    }
    constexpr void append(kem_step step) { steps[next++] = step; }
    constexpr void begin(kem_entry entry) { next = entry; }
};

constexpr kem_program KEM_PROGRAM{};

static_assert(KEM_PROGRAM.steps[ERASE - 1].kind == kem_step::DONE &&
                  KEM_PROGRAM.steps[KEYGEN - 1].kind == kem_step::DONE &&
                  KEM_PROGRAM.steps[ENCAPS - 1].kind == kem_step::DONE &&
                  KEM_PROGRAM.steps[DECAPS - 1].kind == kem_step::DONE &&
                  KEM_PROGRAM.steps[KEM_STEPS - 1].kind == kem_step::DONE,
              "an operation has outgrown its place in the table");
