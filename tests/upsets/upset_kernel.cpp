// The RTL with its registers laid open. chip.py is the binding.
#include <cstring>
#include <functional>
#include <random>
#include <string_view>
#include <vector>

#include "Vfrodo_accelerator___024root.h"
#include "rtl_kernel.h"
#include "verilated_syms.h"

// Verilator's own function that works every wire out anew. With it, a register need only be
// readable. A writable one would have all the logic behind it worked out three times a cycle.
// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
void Vfrodo_accelerator___024root___eval_settle(Vfrodo_accelerator___024root *);

namespace frodo_sim {
namespace {

// Longer than the longest wipe, which is the only work that moves no stream.
constexpr uint64_t PATIENCE = 4096;
constexpr unsigned BUCKETS = 8, SAMPLES = 16;
// A change counts for the cycles since the one before, up to this many. So the start of an order is
// not lost among the steps of a long one.
constexpr uint32_t MOST_WEIGHT = 64;

// A register or a memory, and what a survey saw of it. Python reads it.
struct Register {
    const char *scope, *name;
    uint8_t *data;
    uint32_t bits, words, word_bytes;
    // For each bit, whether it toggled an odd number of times in each of some sets of cycles.
    uint8_t *history;
    struct {
        uint32_t cycle, word;
    } changes[SAMPLES] = {};
    uint32_t last_change = 0, weight = 0;
};

// Called before the cycle that it last asked for. Returns the next.
using Pause = uint32_t (*)(uint32_t cycle);

class UpsetKernel final : public RtlKernel {
  public:
    explicit UpsetKernel(const Options &options) : RtlKernel(options, PATIENCE) {
        for (const auto &[scope, members] : *top_->contextp()->scopeNameMap()) {
            if (members->varsp() == nullptr)
                continue;
            for (const auto &[name, variable] : *members->varsp()) {
                const uint32_t word_bytes = variable.entSize();
                stores_.push_back({{}, std::vector<uint8_t>(size_t{BUCKETS} * word_bytes)});
                registers.push_back({scope, name, static_cast<uint8_t *>(variable.datap()),
                                     static_cast<uint32_t>(variable.packed().elements()),
                                     static_cast<uint32_t>(variable.totalSize() / word_bytes),
                                     word_bytes, stores_.back().history.data()});
            }
        }
        latest = this;
    }

    void begin(Pause pause, uint32_t deadline, bool surveys) {
        pause_ = pause;
        deadline_ = deadline;
        surveys_ = surveys;
        cycle_ = next_pause_ = 0;
        for (size_t i = 0; surveys && i < registers.size(); i++)
            stores_[i].before = contents(registers[i]);
    }

    void clock(Stream &request, Stream &reply) override {
        if (pause_ != nullptr && cycle_ == next_pause_)
            next_pause_ = pause_(cycle_);
        RtlKernel::clock(request, reply);
        pins_ = mixed(pins_, (request.moves() ? 1U : 0U) | (reply.moves() ? 2U : 0U));
        if (reply.moves()) {
            pins_ = mixed(mixed(pins_, reply.beat.data), reply.beat.keep * 2U + reply.beat.last);
            last_reply = cycle_;
        }
        cycle_++;
        for (size_t i = 0; surveys_ && i < registers.size(); i++)
            survey(registers[i], stores_[i].before);
    }

    const std::string &obstacle() const override {
        static const std::string late = "the job is overdue";
        return cycle_ > deadline_ ? late : RtlKernel::obstacle();
    }

    void settle() { Vfrodo_accelerator___024root___eval_settle(top_->rootp); }

    // Of the state, and of all that has passed the pins.
    uint64_t digest() const {
        uint64_t sum = pins_;
        for (const Register &each : registers)
            sum = mixed(sum, std::hash<std::string_view>{}(contents(each)));
        return sum;
    }

    static inline UpsetKernel *latest = nullptr;
    std::vector<Register> registers;
    uint32_t last_reply = 0;

  private:
    static uint64_t mixed(uint64_t sum, uint64_t value) {
        sum = (sum ^ value) * 0x9E3779B97F4A7C15;
        return sum ^ sum >> 32;
    }

    static std::string_view contents(const Register &of) {
        return {reinterpret_cast<const char *>(of.data), size_t{of.words} * of.word_bytes};
    }

    void survey(Register &seen, std::string &before) {
        if (contents(seen) == before)
            return;
        const size_t size = seen.word_bytes;
        uint32_t word = 0;
        while (std::memcmp(&before[word * size], &seen.data[word * size], size) == 0)
            word++;
        uint8_t *bucket = seen.history + mixed(0, cycle_) % BUCKETS * size;
        for (size_t i = 0; i < size; i++)
            bucket[i] ^= seen.data[word * size + i] ^ static_cast<uint8_t>(before[word * size + i]);
        std::memcpy(&before[word * size], &seen.data[word * size], size);

        const uint32_t weight = std::min(cycle_ - seen.last_change, MOST_WEIGHT);
        seen.last_change = cycle_;
        seen.weight += weight;
        if (seen.weight == weight)
            std::fill_n(seen.changes, SAMPLES, std::decay_t<decltype(*seen.changes)>{cycle_, word});
        else if (random_() % seen.weight < uint64_t{weight} * SAMPLES)
            seen.changes[random_() % SAMPLES] = {cycle_, word};
    }

    struct Store {
        std::string before;
        std::vector<uint8_t> history;
    };
    std::vector<Store> stores_;
    std::minstd_rand random_; // NOLINT(cert-msc32-c,cert-msc51-cpp): a campaign must repeat
    Pause pause_ = nullptr;
    uint32_t cycle_ = 0, next_pause_ = 0, deadline_ = UINT32_MAX;
    uint64_t pins_ = 0;
    bool surveys_ = false;
};

} // namespace

std::unique_ptr<Kernel> make_kernel(const Options &options) {
    return std::make_unique<UpsetKernel>(options);
}

bool cycle_accurate() {
    return true;
}

// These act on the kernel that was made last.
extern "C" {

FZ_SIM_API const void *fz_sim_upset_register(uint32_t index) {
    const auto &registers = UpsetKernel::latest->registers;
    return index < registers.size() ? &registers[index] : nullptr;
}

FZ_SIM_API void fz_sim_upset_begin(Pause pause, uint32_t deadline, bool surveys) {
    UpsetKernel::latest->begin(pause, deadline, surveys);
}

FZ_SIM_API void fz_sim_upset_settle() {
    UpsetKernel::latest->settle();
}

FZ_SIM_API uint64_t fz_sim_upset_digest() {
    return UpsetKernel::latest->digest();
}

FZ_SIM_API uint32_t fz_sim_upset_last_reply() {
    return UpsetKernel::latest->last_reply;
}
}

} // namespace frodo_sim
