// Places units on a 7-series grid by simulated annealing. slices.py writes the problem to standard
// input, and reads each unit's site and position from standard output.
//
// A slice has four positions, each with a LUT and a flip-flop, and its flip-flops must share their
// enable and reset. Every move keeps that rule, so the result needs no legalising.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <map>
#include <random>
#include <vector>

#include "paths.h"

namespace {

constexpr int NONE = -1;
constexpr int POSITIONS = 4;

constexpr int TEMPERATURES = 100;
constexpr float HOTTEST = 40, COLDEST = 0.7F;
constexpr float WANTED_ACCEPTANCE = 0.25F;
// Most moves aim at the middle of a unit's neighbours, which converges much sooner.
constexpr int AIMED_PERCENT = 70;
// A carry chain displaces whole slices, so it gets on only by many short steps.
constexpr int CHAIN_TURNS = 10;
constexpr int SHORT_REACH = 6;
// The grid has holes, as where the processor is.
constexpr int MAX_DRAWS = 32;
// A slice that holds any flip-flop is closed to all other control sets, so opening one has a price.
constexpr float OPENING_COST = 2, OPENING_COST_PER_DEGREE = 4;

constexpr float WIRE_NS = 0.6F, WIRE_NS_PER_STEP = 0.04F;
// A wire on a long path gains weight for as long as it stays there, and loses it slowly.
constexpr float TIMING_WEIGHT = 1.5F, CRITICALITY_POWER = 16, TIMING_MEMORY = 0.97F;
constexpr int PASSES_PER_TIMING = 3;
// Of the placements after this share of the cooling, the fastest is kept.
constexpr float KEEP_FROM = 0.9F;

// Spreads the LUTs with many inputs, since a tile that is full of them cannot be routed.
constexpr float CROWDING_COST = 0.15F;

enum site_kind : uint8_t { SLICE, MEMORY_SLICE, BLOCK_RAM, DSP, FIXED };
enum plane : uint8_t { LUTS, FLIP_FLOPS };

struct point {
    int x, y;
};

struct site {
    point at;
    int kind, above;
    std::array<std::array<int, POSITIONS>, 2> holds;
    int pins = 0;
};

// A LUT, a flip-flop, a LUT with its flip-flop, or something that takes a whole site.
struct unit {
    bool whole, has_lut;
    int kind, flip_flop_mask, control_set;
    int below, above; // in a carry chain
    int site = NONE, position = 0, pins = 0;
};

// What the placer adds to each connection of `paths`.
struct wire {
    int from, to; // units
    bool dedicated;
    float weight, urgency = 0;
};

struct link {
    int other;
    float weight;
};

struct exchange {
    int plane, site_a, position_a, site_b, position_b;
};

int distance(point a, point b) {
    return std::abs(a.x - b.x) + std::abs(a.y - b.y);
}

class annealer {
  public:
    annealer() : random(next<unsigned>()), moves_per_unit(next<int>()) {
        sites.resize(next<size_t>());
        for (site &s : sites) {
            s = {{next<int>(), next<int>()}, next<int>(), next<int>(), {}};
            s.holds[LUTS].fill(NONE);
            s.holds[FLIP_FLOPS].fill(NONE);
        }
        units.resize(next<size_t>());
        for (unit &u : units)
            std::cin >> u.whole >> u.has_lut >> u.kind >> u.flip_flop_mask >> u.control_set >>
                u.below >> u.above;
        timing.read();
        for (const connection &c : timing.connections) {
            wires.push_back({next<int>(), next<int>(), next<bool>(), next<float>()});
            units[wires.back().to].pins += !c.ends_path && !wires.back().dedicated;
        }
        places.resize(units.size());
        index_sites();
    }

    // Returns false if the design does not fit.
    bool fill() {
        for (int id = 0; id < int(units.size()); id++)
            if (units[id].whole && units[id].below == NONE && !fill_whole(id))
                return false;
        std::map<int, size_t> cursors;
        for (const int parts : {3, 2, 1})
            for (int id = 0; id < int(units.size()); id++) {
                const unit &u = units[id];
                const bool due = !u.whole && u.has_lut + 2 * u.flip_flop_mask == parts;
                if (due && !fill_part(id, cursors[4 * u.control_set + parts]))
                    return false;
            }
        return true;
    }

    void anneal() {
        float reach = float(std::max(size.x, size.y)), shortest_ns = INFINITY;
        for (int step = 0; step <= TEMPERATURES; step++) {
            const float progress = float(step) / TEMPERATURES;
            temperature = HOTTEST * std::pow(COLDEST / HOTTEST, progress);
            tried = accepted = 0;
            for (int pass = 0; pass < moves_per_unit; pass++) {
                if (pass % PASSES_PER_TIMING == 0 && weigh_wires() < shortest_ns &&
                    progress > KEEP_FROM)
                    shortest_ns = timing.longest, best = units;
                for (int id = 0; id < int(units.size()); id++)
                    for (int turn = 0; turn < (units[id].whole ? CHAIN_TURNS : 1); turn++)
                        try_move(id, int(reach));
            }
            reach *= 1 - WANTED_ACCEPTANCE + float(accepted) / float(tried + 1);
            reach = std::clamp(reach, 4.0F, float(std::max(size.x, size.y)));
            if (step % 10 == 0)
                std::cerr << "Placing: " << step << '/' << TEMPERATURES << ", wire length "
                          << wire_length() << ", longest path about " << timing.longest << " ns\n";
        }
    }

    void print() const {
        for (const unit &u : best)
            std::cout << u.site << ' ' << u.position << '\n';
    }

  private:
    void index_sites() {
        for (const site &s : sites)
            size = {std::max(size.x, s.at.x + 1), std::max(size.y, s.at.y + 1)};
        grid.resize(size_t(size.x) * size.y);
        for (int id = 0; id < int(sites.size()); id++)
            (sites[id].kind <= MEMORY_SLICE ? grid[sites[id].at.y * size.x + sites[id].at.x]
                                            : blocks[sites[id].kind])
                .push_back(id);
    }

    static bool suits(const site &s, const unit &u) {
        return s.kind == u.kind || (u.kind == SLICE && s.kind == MEMORY_SLICE);
    }

    bool is_whole(int id) const { return id != NONE && units[id].whole; }

    bool is_pair(int id) const {
        return id != NONE && !units[id].whole && units[id].has_lut && units[id].flip_flop_mask;
    }

    // NONE if it has no flip-flops, and less if they disagree.
    int control_set(const site &s) const {
        int found = NONE;
        for (const int id : s.holds[FLIP_FLOPS]) {
            const int set = id == NONE ? NONE : units[id].control_set;
            if (set != NONE && found != NONE && set != found)
                return NONE - 1;
            found = std::max(found, set);
        }
        return found;
    }

    // Whether the chain that starts with a unit could start at a site.
    bool chain_fits(int id, int at) const {
        for (; id != NONE; id = units[id].above, at = sites[at].above)
            if (at == NONE || !suits(sites[at], units[id]) || is_whole(sites[at].holds[LUTS][0]))
                return false;
        return true;
    }

    void put(int id, int at, int position) {
        unit &u = units[id];
        for (int k = 0; k < (u.whole ? POSITIONS : 1); k++) {
            if (u.has_lut)
                sites[at].holds[LUTS][position + k] = id;
            if (u.flip_flop_mask >> k & 1)
                sites[at].holds[FLIP_FLOPS][position + k] = id;
        }
        sites[at].pins += u.pins;
        u.site = at, u.position = position, places[id] = sites[at].at;
    }

    bool fill_whole(int id) {
        // Fixed units take the fixed sites in order.
        const int start = units[id].kind == FIXED ? 0 : pick(int(sites.size()));
        for (int offset = 0; offset < int(sites.size()); offset++) {
            int at = (start + offset) % int(sites.size());
            if (!chain_fits(id, at))
                continue;
            for (; id != NONE; id = units[id].above, at = sites[at].above)
                put(id, at, 0);
            return true;
        }
        return false;
    }

    bool fill_part(int id, size_t &cursor) {
        const unit &u = units[id];
        for (; cursor < POSITIONS * sites.size(); cursor++) {
            const site &s = sites[cursor / POSITIONS];
            const int k = int(cursor % POSITIONS), set = control_set(s);
            const bool takes_flip_flop =
                s.holds[FLIP_FLOPS][k] == NONE && (set == NONE || set == u.control_set);
            if (suits(s, u) && (!u.has_lut || s.holds[LUTS][k] == NONE) &&
                (!u.flip_flop_mask || takes_flip_flop)) {
                put(id, int(cursor / POSITIONS), k);
                return true;
            }
        }
        return false;
    }

    int length(const wire &w) const { return distance(places[w.from], places[w.to]); }

    long wire_length() const {
        double total = 0;
        for (const wire &w : wires)
            total += double(w.weight) * length(w);
        return std::lround(total);
    }

    // Makes the wires on long paths heavier. Returns the longest path's delay.
    float weigh_wires() {
        for (size_t i = 0; i < wires.size(); i++)
            timing.connections[i].wire_ns =
                wires[i].dedicated ? 0 : WIRE_NS + WIRE_NS_PER_STEP * float(length(wires[i]));
        const float longest = timing.analyse();

        links.resize(units.size());
        for (std::vector<link> &each : links)
            each.clear();
        for (size_t i = 0; i < wires.size(); i++) {
            wire &w = wires[i];
            const float urgency = std::pow(timing.connections[i].share, CRITICALITY_POWER);
            w.urgency = TIMING_MEMORY * w.urgency + urgency;
            const float weight = w.weight + TIMING_WEIGHT * std::sqrt(w.weight) * w.urgency;
            if (w.from != w.to) {
                links[w.from].push_back({w.to, weight});
                links[w.to].push_back({w.from, weight});
            }
        }
        return longest;
    }

    int pick(int count) { return int(uint64_t(random()) * unsigned(count) >> 32); }

    point middle_of_neighbours(int id) const {
        float x = 0, y = 0, total = 0;
        for (const link &l : links[id]) {
            x += l.weight * float(places[l.other].x), y += l.weight * float(places[l.other].y);
            total += l.weight;
        }
        return total > 0 ? point{int(std::lround(x / total)), int(std::lround(y / total))}
                         : places[id];
    }

    int site_near(const unit &u, point from, int reach) {
        if (u.kind > MEMORY_SLICE)
            return blocks[u.kind][pick(int(blocks[u.kind].size()))];
        const int left = std::max(0, from.x - reach), right = std::min(size.x - 1, from.x + reach);
        const int low = std::max(0, from.y - reach), high = std::min(size.y - 1, from.y + reach);
        for (int attempt = 0; attempt < MAX_DRAWS; attempt++) {
            const int x = left + pick(right - left + 1), y = low + pick(high - low + 1);
            if (const std::vector<int> &tile = grid[y * size.x + x]; !tile.empty())
                return tile[pick(int(tile.size()))];
        }
        return u.site;
    }

    void try_move(int id, int reach) {
        const unit &u = units[id];
        if (u.kind == FIXED)
            return;
        const bool as_group = !u.whole && u.flip_flop_mask && pick(3) == 0;
        const bool steps = (u.whole || as_group) && pick(4) != 0;
        const int target = steps                       ? site_near(u, places[id], SHORT_REACH)
                           : pick(100) < AIMED_PERCENT ? site_near(u, middle_of_neighbours(id),
                                                                   std::max(SHORT_REACH, reach / 2))
                                                       : site_near(u, places[id], reach);
        move.clear();
        if (target == u.site || u.below != NONE || !suits(sites[target], u))
            return;
        bool possible = true;
        if (u.whole) {
            possible = propose_whole(id, target);
        } else if (as_group) {
            for (int k = 0; k < POSITIONS; k++)
                possible = possible && propose(FLIP_FLOPS, u.site, k, target, k);
        } else {
            possible =
                propose(u.has_lut ? LUTS : FLIP_FLOPS, u.site, u.position, target, pick(POSITIONS));
        }
        if (possible)
            decide(sites[u.site], sites[target]);
    }

    bool propose_whole(int id, int target) {
        const bool is_block = units[id].kind > MEMORY_SLICE;
        if (!is_block && !chain_fits(id, target))
            return false;
        for (; id != NONE; id = units[id].above, target = sites[target].above)
            for (int k = 0; k < 2 * POSITIONS; k++)
                move.push_back({k % 2, units[id].site, k / 2, target, k / 2});
        return true;
    }

    // Swaps one plane of two positions, or both planes if that would part a pair.
    bool propose(int plane, int a, int position_a, int b, int position_b) {
        const bool both = is_pair(sites[a].holds[plane][position_a]) ||
                          is_pair(sites[b].holds[plane][position_b]);
        for (const int each : {LUTS, FLIP_FLOPS}) {
            if (each != plane && !both)
                continue;
            if (is_whole(sites[a].holds[each][position_a]) ||
                is_whole(sites[b].holds[each][position_b]))
                return false;
            move.push_back({each, a, position_a, b, position_b});
        }
        return true;
    }

    void swap_contents() {
        for (const exchange &e : move)
            std::swap(sites[e.site_a].holds[e.plane][e.position_a],
                      sites[e.site_b].holds[e.plane][e.position_b]);
    }

    template <typename Visit>
    void for_each_moved(Visit visit) {
        for (const exchange &e : move)
            for (const auto &[at, k] :
                 {std::pair{e.site_a, e.position_a}, {e.site_b, e.position_b}})
                if (const int id = sites[at].holds[e.plane][k]; id != NONE)
                    visit(id, at, k);
    }

    void decide(const site &a, const site &b) {
        const int open_before = (control_set(a) != NONE) + (control_set(b) != NONE);
        swap_contents();
        const int set_a = control_set(a), set_b = control_set(b);
        if (set_a < NONE || set_b < NONE)
            return swap_contents();
        const int opened = (set_a != NONE) + (set_b != NONE) - open_before;
        float change = float(opened) * (OPENING_COST + OPENING_COST_PER_DEGREE * temperature);
        for_each_moved([&](int id, int at, int) { change += shift(id, at); });
        tried++;
        const bool keep =
            change <= 0 || (change < 20 * temperature &&
                            float(random()) < 0x1p32F * std::exp(-change / temperature));
        accepted += keep;
        if (!keep)
            swap_contents();
        for_each_moved([&](int id, int at, int k) {
            relocate(id, at);
            units[id].position = units[id].whole ? 0 : k;
        });
    }

    void relocate(int id, int at) {
        unit &u = units[id];
        sites[u.site].pins -= u.pins;
        sites[at].pins += u.pins;
        u.site = at, places[id] = sites[at].at;
    }

    // Moves a unit, and returns what that adds to the cost.
    float shift(int id, int at) {
        const unit &u = units[id];
        if (u.site == at)
            return 0;
        // A site's crowding is the square of its pins.
        float change =
            CROWDING_COST * float(2 * u.pins * (sites[at].pins + u.pins - sites[u.site].pins));
        const point from = places[id], to = sites[at].at;
        for (const link &l : links[id])
            change +=
                l.weight * float(distance(to, places[l.other]) - distance(from, places[l.other]));
        relocate(id, at);
        return change;
    }

    std::mt19937 random;
    int moves_per_unit;
    std::vector<site> sites;
    std::vector<unit> units, best;
    paths timing;
    std::vector<wire> wires;
    std::vector<point> places;
    std::vector<std::vector<link>> links;
    std::vector<std::vector<int>> grid;
    std::array<std::vector<int>, FIXED + 1> blocks;
    std::vector<exchange> move;
    point size = {0, 0};
    float temperature = 0;
    long tried = 0, accepted = 0;
};

} // namespace

int main() {
    annealer placer;
    if (!placer.fill()) {
        std::cerr << "The design does not fit the part.\n";
        return EXIT_FAILURE;
    }
    placer.anneal();
    placer.print();
}
