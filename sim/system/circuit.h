// Runs a frodo_zynq_flow.circuit.Circuit, from the numbers that frodo_zynq_sim.circuit lists.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace frodo_sim {

class Circuit {
  public:
    using Bus = std::vector<uint32_t>;

    explicit Circuit(const uint32_t *numbers) : next_(numbers), values_(number()) {
        values_[HIGH] = 1;
        for (uint32_t left = number(); left != 0; left--)
            gates_.push_back({long_number(), number(), nets<GATE_INPUTS>()});
        for (uint32_t left = number(); left != 0; left--)
            lut_rams_.push_back({number(), {number(), bus(), bus()}});
        for (uint32_t left = number(); left != 0; left--) {
            flip_flops_.push_back({number(), number(), number(), number(), number()});
            values_[flip_flops_.back().output] = static_cast<uint8_t>(number());
        }
        for (uint32_t left = number(); left != 0; left--) {
            rams_.push_back({bus(), number(), bus(), {number(), bus(), bus()}});
            for (uint32_t words = number(); words != 0; words--)
                rams_.back().words.push_back(long_number());
            rams_.back().words.resize(size_t{1} << rams_.back().address.size());
        }
        for (uint32_t left = number(); left != 0; left--)
            dsps_.push_back({bus(), bus(), bus(), bus(), nets<4>()});
        for (uint32_t left = number(); left != 0; left--)
            ports.push_back(bus());
        latched_.resize(flip_flops_.size());
    }

    std::vector<Bus> ports;

    uint64_t get(const Bus &bus) const {
        uint64_t value = 0;
        for (size_t bit = 0; bit < bus.size(); bit++)
            value |= uint64_t{values_[bus[bit]]} << bit;
        return value;
    }

    void set(const Bus &bus, uint64_t value) {
        for (size_t bit = 0; bit < bus.size(); bit++)
            values_[bus[bit]] = value >> bit & 1;
    }

    // The gates are in the order in which signals travel.
    void settle() {
        uint8_t *const values = values_.data();
        for (const Gate &gate : gates_) {
            const auto &in = gate.inputs;
            const unsigned row = values[in[0]] + 2U * values[in[1]] + 4U * values[in[2]] +
                                 8U * (values[in[3]] + 2U * values[in[4]] + 4U * values[in[5]]);
            values[gate.output] = gate.table >> row & 1;
        }
    }

    // Every cell reads its inputs before any output changes.
    void clock() {
        uint8_t *const values = values_.data();
        uint8_t *latched = latched_.data();
        for (const FlipFlop &f : flip_flops_)
            *latched++ = values[values[f.force] ? f.forced : values[f.enable] ? f.data : f.output];
        for (const LutRam &ram : lut_rams_)
            write(ram);
        for (BlockRam &ram : rams_)
            access(ram);
        for (Dsp &dsp : dsps_)
            advance(dsp);

        latched = latched_.data();
        for (const FlipFlop &f : flip_flops_)
            values[f.output] = *latched++;
        for (const BlockRam &ram : rams_)
            set(ram.outputs, ram.read);
        for (const Dsp &dsp : dsps_)
            set(dsp.outputs, static_cast<uint64_t>(dsp.registers[3]));
    }

  private:
    static constexpr size_t GATE_INPUTS = 6;
    static constexpr uint32_t HIGH = 1;

    struct Gate {
        uint64_t table;
        uint32_t output;
        std::array<uint32_t, GATE_INPUTS> inputs;
    };
    struct WritePort {
        uint32_t enable;
        Bus address, data;
    };
    struct LutRam {
        uint32_t gate;
        WritePort write;
    };
    struct FlipFlop {
        uint32_t output, data, enable, force, forced; // the last is a constant's net
    };
    struct BlockRam {
        Bus outputs;
        uint32_t enable;
        Bus address;
        WritePort write;
        std::vector<uint64_t> words{};
        uint64_t read = 0;
    };
    struct Dsp {
        Bus outputs, a, b, c;
        std::array<uint32_t, 4> enables;
        std::array<int64_t, 4> registers{}; // A, B, their product, and P
    };

    uint32_t number() { return *next_++; }

    Bus bus() {
        const uint32_t count = number();
        next_ += count;
        return {next_ - count, next_};
    }

    template <size_t COUNT>
    std::array<uint32_t, COUNT> nets() {
        std::array<uint32_t, COUNT> found{};
        for (uint32_t &net : found)
            net = number();
        return found;
    }

    uint64_t long_number() {
        const auto [low, high] = nets<2>();
        return low | uint64_t{high} << 32;
    }

    int64_t get_signed(const Bus &bus) const {
        const int64_t sign = (int64_t{1} << bus.size()) / 2;
        return (static_cast<int64_t>(get(bus)) ^ sign) - sign;
    }

    void write(const LutRam &ram) {
        if (values_[ram.write.enable] == 0)
            return;
        uint64_t &table = gates_[ram.gate].table;
        const uint64_t row = get(ram.write.address);
        table = (table & ~(uint64_t{1} << row)) | get(ram.write.data) << row;
    }

    void access(BlockRam &ram) const {
        if (values_[ram.enable] != 0)
            ram.read = ram.words[get(ram.address)];
        if (values_[ram.write.enable] != 0)
            ram.words[get(ram.write.address)] = get(ram.write.data);
    }

    void advance(Dsp &dsp) const {
        const auto [a, b, product, sum] = dsp.registers;
        const std::array<int64_t, 4> next = {get_signed(dsp.a), get_signed(dsp.b), a * b,
                                             product + get_signed(dsp.c)};
        for (size_t i = 0; i < next.size(); i++)
            dsp.registers[i] = values_[dsp.enables[i]] != 0 ? next[i] : dsp.registers[i];
    }

    const uint32_t *next_;
    std::vector<uint8_t> values_, latched_;
    std::vector<Gate> gates_;
    std::vector<LutRam> lut_rams_;
    std::vector<FlipFlop> flip_flops_;
    std::vector<BlockRam> rams_;
    std::vector<Dsp> dsps_;
};

} // namespace frodo_sim
