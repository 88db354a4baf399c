// What the placer is given: sites, the units of packing.py, and the wires between those.
#pragma once

#include <cmath>
#include <cstdint>
#include <random>
#include <utility>

#include "paths.h"

constexpr int POSITIONS = 4; // in a slice
// A step is a row of switch boxes. A column costs more, in delay and in wires.
constexpr float STEPS_PER_COLUMN = 1.5F;

enum site_kind : uint8_t { SLICE, MEMORY_SLICE, BLOCK_RAM, DSP, FIXED };

struct point {
    float x = 0, y = 0;
    point operator+(point p) const { return {x + p.x, y + p.y}; }
    point operator-(point p) const { return {x - p.x, y - p.y}; }
    point operator*(float factor) const { return {x * factor, y * factor}; }
    void operator+=(point p) { *this = *this + p; }
};

inline float steps(point a, point b) {
    return std::abs(a.x - b.x) + std::abs(a.y - b.y);
}

struct site {
    point at;
    int tile, kind, above;
};

// The sites at one switch box.
struct tile {
    std::vector<int> slices;
    int region = 0;
    float clock_ns = 0;
};

struct unit {
    int kind, luts, bypasses, first_flip_flops, control_set;
    int above, below = NONE; // in a carry chain
    int pins = 0;            // the nets that must enter its switch box for it

    bool is_whole() const { return luts == POSITIONS; }
    bool is_guest() const { return luts == 0; }
    bool is_in_slice() const { return kind <= MEMORY_SLICE; }
    bool suits(const site &s) const {
        return s.kind == kind || (kind == SLICE && s.kind == MEMORY_SLICE);
    }
};

// What the placer adds to each connection of `paths`.
struct wire {
    int from, to; // units
    int net;      // NONE if it needs no routing
    float in_slices_ns;
};

class dice {
  public:
    explicit dice(unsigned seed) : bits(seed) {}
    int below(int count) { return int(uint64_t(bits()) * unsigned(count) >> 32); }
    float fraction() { return float(bits()) * 0x1p-32F; }

  private:
    std::mt19937 bits;
};

struct design {
    int columns = 0, rows = 0;
    std::vector<site> sites;
    std::vector<tile> tiles;
    std::vector<int> sites_of[FIXED + 1];
    std::vector<unit> units;
    paths timing;
    std::vector<wire> wires;
    std::vector<std::vector<int>> nets; // the units on each, its driver first

    design() {
        read_sites();
        units.resize(next<size_t>());
        for (unit &u : units)
            std::cin >> u.kind >> u.luts >> u.bypasses >> u.first_flip_flops >> u.control_set >>
                u.above;
        for (int id = 0; id < count(); id++)
            if (units[id].above != NONE)
                units[units[id].above].below = id;
        timing.read();
        read_wires();
    }

    int count() const { return int(units.size()); }
    point size() const { return {float(columns - 1) * STEPS_PER_COLUMN, float(rows - 1)}; }
    static int column_of(point p) { return int(std::floor(p.x / STEPS_PER_COLUMN + 0.5F)); }
    static int row_of(point p) { return int(std::floor(p.y + 0.5F)); }

    // Beyond the edge there is an empty one.
    const tile &tile_at(int column, int row) const {
        const bool inside = 0 <= column && column < columns && 0 <= row && row < rows;
        return inside ? tiles[row * columns + column] : tiles.back();
    }
    const tile &tile_at(point p) const { return tile_at(column_of(p), row_of(p)); }

  private:
    void read_sites() {
        sites.resize(next<size_t>());
        std::vector<tile> clocks(sites.size());
        for (size_t id = 0; id < sites.size(); id++) {
            site &s = sites[id];
            std::cin >> s.at.x >> s.at.y >> s.kind >> s.above >> clocks[id].region >>
                clocks[id].clock_ns;
            columns = std::max(columns, int(s.at.x) + 1), rows = std::max(rows, int(s.at.y) + 1);
            s.at.x *= STEPS_PER_COLUMN;
            sites_of[s.kind].push_back(int(id));
        }
        tiles.resize(size_t(columns) * rows + 1);
        for (size_t id = sites.size(); id-- > 0;) {
            site &s = sites[id];
            tile &t = tiles[s.tile = row_of(s.at) * columns + column_of(s.at)];
            t.region = clocks[id].region, t.clock_ns = clocks[id].clock_ns;
            if (s.kind <= MEMORY_SLICE)
                t.slices.push_back(int(id));
        }
    }

    void read_wires() {
        std::vector<int> last_net(units.size(), NONE);
        for (const connection &c : timing.connections) {
            const wire &w =
                wires.emplace_back(wire{next<int>(), next<int>(), next<int>(), next<float>()});
            if (w.net == int(nets.size()))
                nets.push_back({w.from});
            // A net's connections come together.
            if (w.net == NONE || std::exchange(last_net[w.to], w.net) == w.net)
                continue;
            if (w.to != w.from)
                nets[w.net].push_back(w.to);
            units[w.to].pins += int{!c.ends_path || units[w.to].is_whole()};
        }
        for (unit &u : units)
            u.pins += int{u.is_guest()};
    }
};
