// Checks every command against plain loops. Any failure makes the exit code 1.
// The reference shares the kernel's Keccak round, so two published digests anchor it.
#include <cstdio>
#include <random>
#include <utility>
#include <vector>

#include "config.h"
#include "frodo_kernel.h"
#include "hash/keccak.h"

namespace {

using words = std::vector<uint64_t>;
using bytes = std::vector<uint8_t>;
using entries = std::vector<uint16_t>;

constexpr long STEP_LIMIT = 10000000;
constexpr size_t ROWS = FZ_SECRET_ROWS;

template <class T>
std::vector<T> operator+(std::vector<T> front, const std::vector<T> &back) {
    front.insert(front.end(), back.begin(), back.end());
    return front;
}

template <class T>
words to_words(const std::vector<T> &values) {
    constexpr size_t PER_WORD = 8 / sizeof(T);
    words packed((values.size() + PER_WORD - 1) / PER_WORD);
    for (size_t i = 0; i < values.size(); i++) {
        packed[i / PER_WORD] |= uint64_t{values[i]} << 8 * sizeof(T) * (i % PER_WORD);
    }
    return packed;
}

template <class T>
std::vector<T> split(const words &packed) {
    std::vector<T> values;
    for (const uint64_t w : packed) {
        for (size_t shift = 0; shift < 64; shift += 8 * sizeof(T)) {
            values.push_back(static_cast<T>(w >> shift));
        }
    }
    return values;
}

void permute(words &state) {
    words next(KECCAK_WORDS);
    for (int round = 1; round <= KECCAK_ROUNDS; round++) {
        keccak_round(state.data(), KECCAK_CONSTANTS[round], next.data());
        state.swap(next);
    }
}

words shake(bool shake256, bytes message, size_t count) {
    const size_t rate = shake256 ? SHAKE256_RATE : SHAKE128_RATE;
    message.push_back(SHAKE_SUFFIX);
    words padded = to_words(message);
    padded.resize((padded.size() + rate - 1) / rate * rate);
    padded.back() ^= SHAKE_FINAL_BIT;

    words state(KECCAK_WORDS);
    for (size_t i = 0; i < padded.size(); i++) {
        if (i != 0 && i % rate == 0) {
            permute(state);
        }
        state[i % rate] ^= padded[i];
    }
    words output;
    for (size_t i = 0; i < count; i++) {
        if (i % rate == 0) {
            permute(state);
        }
        output.push_back(state[i % rate]);
    }
    return output;
}

entries sample(unsigned set, const words &random) {
    entries noise;
    for (const uint16_t r : split<uint16_t>(random)) {
        int magnitude = 0;
        for (const uint16_t step : FZ_SET_NOISE[set]) {
            magnitude += step < r >> 1 ? 1 : 0;
        }
        noise.push_back(static_cast<uint16_t>((r & 1) != 0 ? -magnitude : magnitude));
    }
    return noise;
}

entries generate(const words &seed, size_t n, size_t rows) {
    words a;
    for (size_t row = 0; row < rows; row++) {
        const bytes index = {static_cast<uint8_t>(row), static_cast<uint8_t>(row >> 8)};
        a = std::move(a) + shake(false, index + split<uint8_t>(seed), n / 4);
    }
    return split<uint16_t>(a);
}

// In the order of the reply. The secret has n columns.
words multiply(fz_op op, const entries &a, const entries &secret, size_t n) {
    const size_t rows = a.size() / n;
    entries product(ROWS * (op == FZ_OP_AS ? rows : n));
    for (size_t row = 0; row < rows; row++) {
        for (size_t column = 0; column < n; column++) {
            for (size_t j = 0; j < ROWS; j++) {
                const size_t at =
                    op == FZ_OP_AS ? row * ROWS + j : (column / 4 * ROWS + j) * 4 + column % 4;
                const uint32_t s = secret[j * n + (op == FZ_OP_AS ? column : row)];
                product[at] = static_cast<uint16_t>(product[at] + s * a[row * n + column]);
            }
        }
    }
    return to_words(product);
}

words command(fz_op op, size_t count, size_t size = 0, uint64_t fields = 0) {
    return {fz_put(FZ_COMMAND_OP, op) | fz_put(FZ_COMMAND_COUNT, count) |
            fz_put(FZ_COMMAND_SIZE, size) | fields};
}

words header() {
    return {fz_put(FZ_HEADER_MAGIC, FZ_WIRE_MAGIC) | fz_put(FZ_HEADER_VERSION, FZ_WIRE_VERSION)};
}

words job(const words &commands) {
    return header() + commands + command(FZ_OP_END, 0);
}

class bench {
  public:
    int failures = 0;

    words random(size_t count) {
        words values(count);
        for (uint64_t &value : values) {
            value = generator();
        }
        return values;
    }

    void expect(const char *name, const words &commands, const words &output) {
        words reply = run(job(commands));
        const bool succeeded = status_of(reply) == FZ_WIRE_OK;
        reply.resize(succeeded ? reply.size() - FZ_TRAILER_WORDS : 0);
        report(name, succeeded && reply == output);
    }

    void expect_error(const char *name, const words &request, fz_wire_status status) {
        report(name, status_of(run(request)) == status);
        expect("the job after an error", command(FZ_OP_SHAKE, 1), shake(false, {}, 1));
    }

    // The reply, or nothing if it does not end within the limit.
    words run(const words &request_words) {
        for (size_t i = 0; i < request_words.size(); i++) {
            axis_beat beat;
            beat.data = request_words[i];
            beat.keep = beat.strb = 0xFF;
            beat.last = i + 1 == request_words.size() ? 1 : 0;
            request.write(beat);
        }
        words received;
        for (long step = 0; step < STEP_LIMIT; step++) {
            frodo_kernel(request, reply);
            axis_beat beat;
            if (reply.read_nb(beat)) {
                received.push_back(beat.data.to_uint64());
                if (beat.last != 0) {
                    return received;
                }
            }
        }
        return {};
    }

    void report(const char *name, bool passed) {
        if (!passed) {
            std::printf("FAILED: %s\n", name);
            failures++;
        }
    }

  private:
    static int status_of(const words &reply) {
        const bool framed = reply.size() >= FZ_TRAILER_WORDS &&
                            fz_get(reply.back(), FZ_TRAILER_MAGIC) == FZ_WIRE_MAGIC &&
                            fz_get(reply.back(), FZ_TRAILER_LENGTH) == reply.size();
        return framed ? static_cast<int>(fz_get(reply.end()[-FZ_TRAILER_WORDS], FZ_TRAILER_STATUS))
                      : -1;
    }

    hls::stream<axis_beat> request;
    hls::stream<axis_beat> reply;
    std::mt19937_64 generator{1}; // NOLINT(cert-msc32-c,cert-msc51-cpp): runs must repeat
};

void test_identity(bench &b) {
    const words reply = b.run(job(command(FZ_OP_IDENTIFY, 0)));
    b.report("identity", reply.size() == FZ_IDENTITY_WORDS + FZ_TRAILER_WORDS &&
                             fz_get(reply[0], FZ_IDENTITY_LANES) == LANES &&
                             fz_get(reply[0], FZ_IDENTITY_SOURCES) == SOURCES);
}

void test_shake(bench &b) {
    const uint64_t wide = fz_put(FZ_COMMAND_SHAKE256, 1);
    b.expect("SHAKE128 of nothing", command(FZ_OP_SHAKE, 1), {0x7D828FE8A42B9C7F});
    b.expect("SHAKE256 of nothing", command(FZ_OP_SHAKE, 1, 0, wide), {0x138DA80B2BDDB946});
    const uint64_t domain = fz_put(FZ_COMMAND_HAS_DOMAIN, 1) | fz_put(FZ_COMMAND_DOMAIN, 0x96);
    for (size_t size = 0; size < 350; size++) {
        const words payload = b.random((size + 7) / 8);
        bytes message = split<uint8_t>(payload);
        message.resize(size);
        const size_t count = 1 + size % 45;
        for (const bool shake256 : {false, true}) {
            const uint64_t rate = shake256 ? wide : 0;
            b.expect("SHAKE", command(FZ_OP_SHAKE, count, size, rate) + payload,
                     shake(shake256, message, count));
            b.expect("SHAKE with a domain",
                     command(FZ_OP_SHAKE, count, size, rate | domain) + payload,
                     shake(shake256, bytes{0x96} + message, count));
        }
    }
}

void test_products(bench &b, unsigned set, fz_op op) {
    const size_t n = FZ_SET_N[set];
    const size_t rows = 2 * LANES + 3;
    const uint64_t in_set = fz_put(FZ_COMMAND_SET, set);
    const words random = b.random(2 * n);
    const entries secret = sample(set, random);
    const words a = b.random(rows * n / 4);
    const words product = multiply(op, split<uint16_t>(a), secret, n);
    const words from_host = command(op, rows, 0, in_set) + a;

    b.expect("a product of the host's operands",
             command(FZ_OP_SECRET, 0, n) + to_words(secret) + from_host, product);
    const uint64_t keep = in_set | fz_put(FZ_COMMAND_KEEP, 1);
    b.expect("a product of sampled noise",
             command(FZ_OP_SAMPLE, 2 * n, 0, keep) + random + from_host,
             to_words(secret) + product);

    if ((SOURCES >> FZ_SOURCE_SHAKE & 1) != 0) {
        const uint64_t chained = fz_put(FZ_COMMAND_CHAINED, FZ_SEED_WORDS);
        const words seed = shake(false, {}, FZ_SEED_WORDS);
        const entries noise = sample(set, shake(false, split<uint8_t>(seed), 4 * n));
        b.expect(
            "a chain from a seed to a product",
            command(FZ_OP_SHAKE, FZ_SEED_WORDS) +
                command(FZ_OP_SHAKE, 4 * n, 0, keep | chained | fz_put(FZ_COMMAND_SAMPLED, 1)) +
                command(op, rows, 0, in_set | chained | fz_put(FZ_COMMAND_SOURCE, FZ_SOURCE_SHAKE)),
            seed + to_words(noise) + multiply(op, generate(seed, n, rows), noise, n));
    }
}

// FrodoKEM-640-SHAKE with coins of zeros. Its shared secret depends on every byte before it.
void test_kem(bench &b) {
    constexpr size_t N = 640, SEC = 2, SALT = 4, SECRET = 2 * N, B = 15 * N / 8;
    constexpr size_t CT = B + 15 + SALT;
    const words agreed = {0xC12702CFC8CB54FF, 0x8C34C2BF499534D8};
    const words rejected = {0xD7AE2A0E2E0FEAD4, 0xF3D0E5C6848FF23F};
    const uint64_t fields = fz_put(FZ_COMMAND_SOURCE, FZ_SOURCE_SHAKE);
    words reply;
    const auto take = [&reply](size_t count) {
        reply.resize(reply.size() + count); // so that a short reply is merely wrong
        const auto end = reply.begin() + static_cast<std::ptrdiff_t>(count);
        words taken(reply.begin(), end);
        reply.erase(reply.begin(), end);
        return taken;
    };

    reply = b.run(job(command(FZ_OP_KEYGEN, 0, 0, fields) + words(2 * SEC + FZ_SEED_WORDS)));
    const words seed = take(FZ_SEED_WORDS);
    const words loading = command(FZ_OP_SECRET, 0, N) + take(SECRET);
    const words pk = seed + take(B);
    const words key = take(SEC) + pk + words(SEC);
    reply = b.run(job(command(FZ_OP_ENCAPS, 0, 0, fields) + pk + words(SEC + SALT)));
    words ct = take(CT);
    b.report("key generation and encapsulation", take(SEC) == agreed);
    b.expect("decapsulation", loading + command(FZ_OP_DECAPS, 0, 0, fields) + ct + key, agreed);
    ct[0] ^= 1;
    b.expect("rejection", loading + command(FZ_OP_DECAPS, 0, 0, fields) + ct + key, rejected);
}

void test_errors(bench &b) {
    const words too_big = command(FZ_OP_SECRET, 0, 4) + words(ROWS, FZ_SECRET_LIMIT + 1);
    b.expect_error("a bad header", {1, 2, 3}, FZ_WIRE_BAD_HEADER);
    b.expect_error("an unknown command", job({0xFF}), FZ_WIRE_UNKNOWN_OP);
    b.expect_error("a header alone", header(), FZ_WIRE_TRUNCATED);
    b.expect_error("a short payload", header() + command(FZ_OP_SHAKE, 4, 800) + b.random(9),
                   FZ_WIRE_TRUNCATED);
    b.expect_error("words after the end", job({}) + b.random(3), FZ_WIRE_OVERLONG);
    b.expect_error("too long a reply", job(command(FZ_OP_SHAKE, FZ_MAX_REPLY_WORDS)),
                   FZ_WIRE_OUT_OF_RANGE);
    b.expect_error("too big a secret", job(too_big), FZ_WIRE_OUT_OF_RANGE);
    b.expect_error("a product with no secret", job(command(FZ_OP_SA, 1)), FZ_WIRE_BAD_SEQUENCE);
}

} // namespace

int main() {
    bench b;
    test_identity(b);
    test_shake(b);
    for (unsigned set = 0; set < FZ_SETS; set++) {
        test_products(b, set, FZ_OP_AS);
        test_products(b, set, FZ_OP_SA);
    }
    if (WHOLE_KEM && (SOURCES >> FZ_SOURCE_SHAKE & 1) != 0) {
        test_kem(b);
    }
    test_errors(b);
    std::printf("fabric %s: %s\n", FZ_FABRIC_NAME, b.failures == 0 ? "all passed" : "FAILED");
    return b.failures == 0 ? 0 : 1;
}
