// The routing graph, from the chip database that nextpnr itself loads, so that it knows every name.
// A node is a piece of metal, which may have a wire in each of several tiles; a pip joins two.
#pragma once

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <iterator>
#include <numeric>
#include <regex>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

// The layout of version 6 of the file. A slice counts its offset from its own address.
namespace layout {

template <typename T>
struct slice {
    int32_t offset;
    uint32_t size;
    const T &operator[](size_t at) const {
        return reinterpret_cast<const T *>(reinterpret_cast<const char *>(this) + offset)[at];
    }
};
struct text {
    int32_t offset;
    const char *get() const { return reinterpret_cast<const char *>(this) + offset; }
};
struct figure {
    int32_t fast_min, fast_max, slow_min, slow_max;
};
struct wire {
    int32_t name, type, tile_wire, constant, flags, timing;
    slice<int32_t> uphill, downhill, pins;
};
struct pip {
    int32_t from, to;
    uint32_t type, kind;
    int32_t timing;
    text extra; // three numbers, of which the last says which pins of a LUT it swaps
};
struct tile_type {
    int32_t name;
    slice<char> bels;
    slice<wire> wires;
    slice<pip> pips;
    slice<char> groups;
    text extra;
};
struct tile {
    int32_t prefix, type, shape;
    text extra;
};
struct node_reference {
    int16_t dx_or_mode, dy;
    uint16_t wire;
};
struct tile_shape {
    slice<node_reference> nodes;
    int32_t timing;
};
struct node_shape {
    slice<char> wires;
    int32_t timing;
};
struct pip_timing {
    figure delay, load, resistance;
    uint32_t flags;
};
// For the 7-series the first two are swapped: nextpnr's header has the capacitance first.
struct node_timing {
    figure ohms, attofarads, delay;
};
struct speed_grade {
    int32_t name;
    slice<pip_timing> pips;
    slice<node_timing> nodes;
};
struct names {
    int32_t built_in;
    slice<text> others;
};
struct chip {
    int32_t magic, version, width, height;
    text architecture, name, generator;
    slice<tile_type> types;
    slice<tile> tiles;
    slice<node_shape> node_shapes;
    slice<tile_shape> tile_shapes;
    slice<char> packages;
    slice<speed_grade> grades;
    text names;
};

constexpr int32_t VERSION = 6;
constexpr int16_t TILE_WIRE = 0x7000, ROOT = 0x7001;
enum pip_kind : uint8_t { GENERAL, ENTRY, EXIT, INSIDE, LUT_SWAP, THROUGH_LUT, LUT_CONSTANT };

} // namespace layout

struct box {
    int16_t left = INT16_MAX, right = INT16_MIN, low = INT16_MAX, high = INT16_MIN;

    void include(int x, int y) {
        left = std::min(left, int16_t(x)), right = std::max(right, int16_t(x));
        low = std::min(low, int16_t(y)), high = std::max(high, int16_t(y));
    }
    bool empty() const { return left > right; }
    int distance(const box &b) const {
        return std::max({0, b.left - right, left - b.right}) +
               std::max({0, b.low - high, low - b.high});
    }
};

struct edge {
    int to;
    uint16_t ps, fast_ps;  // the most on a slow chip, and the least on a fast one
    uint8_t ps_per_branch; // what a further load on `to` adds
    uint8_t swaps;         // how many of a LUT's pins must be free to swap, for it to be usable
};

class chip {
  public:
    // A node's edges into the general routing come first, and then those that can only reach a pin.
    std::vector<int> first_edge, first_pin_edge;
    std::vector<edge> edges;
    // The switch boxes by which a node can be left or, if it can only reach a pin, entered.
    std::vector<box> boxes;
    std::vector<bool> general;
    std::unordered_multimap<int, int> feeders;     // among the nodes that can only reach a pin
    std::vector<std::pair<int, box>> constants[2]; // the sources of 0 and of 1

    explicit chip(const std::string &path) {
        std::ifstream stream(path, std::ios::binary);
        file.assign(std::istreambuf_iterator<char>(stream), {});
        if (file.size() > sizeof(layout::chip))
            db = reinterpret_cast<const layout::chip *>(
                reinterpret_cast<layout::text *>(file.data())->get());
        if (db == nullptr || db->version != layout::VERSION)
            throw std::runtime_error("nextpnr's chip database has a layout that is unknown here");
        describe_types();
        number_nodes();
        find_general_routing();
        gather_edges();
    }

    size_t nodes() const { return roots.size(); }

    // From nextpnr's name for a wire, such as X3Y14/NAME.
    int node_named(const std::string &name) const {
        const int x = std::stoi(name.substr(1)), y = std::stoi(name.substr(name.find('Y') + 1));
        const int tile = y * db->width + x;
        return node(tile, about(tile).wires.at(name.substr(name.find('/') + 1)));
    }

    std::string name_of(int node) const { return place(roots[node].tile) + wire_name(roots[node]); }

    std::string name_of_edge(int index) const {
        const auto [tile, pip] = pips[index];
        const layout::pip &p = type(tile).pips[pip];
        return place(tile) + wire_name({tile, p.to}) + "/" + wire_name({tile, p.from});
    }

  private:
    static constexpr double PS_PER_OHM_FEMTOFARAD = 1e-3, BRANCH_FEMTOFARADS = 9;
    // This database leaves out the delays inside a slice, which matter most in choosing a LUT's
    // pin.
    static constexpr int LUT_PIN_PS[] = {522, 510, 360, 294, 124, 10},
                         FAST_LUT_PIN_PS[] = {145, 141, 88, 73, 31, 2};

    struct in_tile {
        int tile, index;
    };
    struct type_facts {
        std::unordered_map<std::string, int> wires;
        std::vector<int> usable_pips;
        bool is_switch_box = false;
    };

    const layout::tile_type &type(int tile) const { return db->types[db->tiles[tile].type]; }
    const type_facts &about(int tile) const { return types[db->tiles[tile].type]; }
    int tiles() const { return int(db->tiles.size); }
    int node(int tile, int wire) const { return node_of_wire[first_wire[tile] + wire]; }
    std::string wire_name(in_tile wire) const {
        return text(type(wire.tile).wires[wire.index].name);
    }

    std::string place(int tile) const {
        return "X" + std::to_string(tile % db->width) + "Y" + std::to_string(tile / db->width) +
               "/";
    }

    std::string text(int32_t name) const {
        const auto &names = *reinterpret_cast<const layout::names *>(db->names.get());
        return name < names.built_in ? "" : names.others[name - names.built_in].get();
    }

    // The clock is routed apart, and no net may pass through a cell or a RAM's cascade.
    void describe_types() {
        static const std::regex AVOIDED("CASC|^[LR]?IOI|CMT|HCLK|(^|_)GCLK|CLK_HROW|CLK_BUFG");
        types.resize(db->types.size);
        for (size_t t = 0; t < types.size(); t++) {
            const layout::tile_type &described = db->types[t];
            std::vector<bool> avoided;
            for (uint32_t wire = 0; wire < described.wires.size; wire++) {
                types[t].wires[text(described.wires[wire].name)] = int(wire);
                avoided.push_back(std::regex_search(text(described.wires[wire].name), AVOIDED));
            }
            types[t].is_switch_box = types[t].wires.count("GND_WIRE") != 0;
            for (uint32_t pip = 0; pip < described.pips.size; pip++)
                if (described.pips[pip].kind <= layout::LUT_SWAP &&
                    !avoided[described.pips[pip].to])
                    types[t].usable_pips.push_back(int(pip));
        }
        columns.resize(db->width);
        for (int tile = 0; tile < tiles(); tile++)
            columns[tile % db->width] |= int{about(tile).is_switch_box};
        std::partial_sum(columns.begin(), columns.end(), columns.begin());
    }

    const layout::node_reference *reference(int tile, int wire) const {
        const auto &nodes = db->tile_shapes[db->tiles[tile].shape].nodes;
        return uint32_t(wire) < nodes.size && nodes[wire].dx_or_mode != layout::TILE_WIRE
                   ? &nodes[wire]
                   : nullptr;
    }

    void number_nodes() {
        for (int tile = 0; tile < tiles(); tile++) {
            first_wire.push_back(int(node_of_wire.size()));
            node_of_wire.resize(node_of_wire.size() + type(tile).wires.size);
        }
        for (const bool as_root : {true, false})
            for (int tile = 0; tile < tiles(); tile++)
                for (int wire = 0; wire < int(type(tile).wires.size); wire++) {
                    const layout::node_reference *to = reference(tile, wire);
                    if (as_root != (to == nullptr || to->dx_or_mode == layout::ROOT))
                        continue;
                    node_of_wire[first_wire[tile] + wire] =
                        as_root ? int(roots.size())
                                : node(tile + to->dy * db->width + to->dx_or_mode, to->wire);
                    if (as_root)
                        roots.push_back({tile, wire});
                }
    }

    template <typename Visit>
    void for_each_pip(Visit visit) const {
        for (int tile = 0; tile < tiles(); tile++)
            for (const int index : about(tile).usable_pips) {
                const layout::pip &pip = type(tile).pips[index];
                visit(in_tile{tile, index}, node(tile, pip.from), node(tile, pip.to));
            }
    }

    void include(box &b, int tile) const { b.include(columns[tile % db->width], tile / db->width); }

    // A node belongs to it if a switch box can be reached from there.
    void find_general_routing() {
        boxes.resize(nodes());
        std::vector<std::pair<int, int>> elsewhere;
        for_each_pip([&](in_tile pip, int from, int to) {
            if (about(pip.tile).is_switch_box)
                include(boxes[from], pip.tile);
            else
                elsewhere.emplace_back(from, to);
        });
        for (bool grew = true; std::exchange(grew, false);)
            for (const auto &[from, to] : elsewhere)
                if (boxes[from].empty() && !boxes[to].empty())
                    boxes[from] = boxes[to], grew = true;
        for (const box &b : boxes)
            general.push_back(!b.empty());
        for (int tile = 0; tile < tiles(); tile++)
            for (int level = 0; level < 2 && about(tile).is_switch_box; level++) {
                const int source =
                    node(tile, about(tile).wires.at(level == 0 ? "GND_WIRE" : "VCC_WIRE"));
                constants[level].emplace_back(source, boxes[source]);
            }
    }

    void gather_edges() {
        std::vector<int> ends(2 * nodes() + 1);
        for_each_pip([&](in_tile, int from, int to) { ends[2 * from + !general[to] + 1]++; });
        std::partial_sum(ends.begin(), ends.end(), ends.begin());
        for (size_t at = 0; at < ends.size(); at++)
            (at % 2 == 0 ? first_edge : first_pin_edge).push_back(ends[at]);
        edges.resize(ends.back());
        pips.resize(ends.back());
        for_each_pip([&](in_tile pip, int from, int to) {
            const int at = ends[2 * from + !general[to]]++;
            edges[at] = measure(type(pip.tile).pips[pip.index], from, to);
            pips[at] = pip;
            if (!general[from])
                feeders.emplace(to, from);
            else if (!general[to] && about(pip.tile).is_switch_box)
                include(boxes[to], pip.tile);
        });
    }

    // A LUT's own pin is much quicker than the one behind a multiplexer, such as AMUX.
    int inside_ps(int from, int to) const {
        const auto in_site = [&](int node) {
            const std::string name = wire_name(roots[node]);
            return name.substr(name.find('.') + 1);
        };
        const std::string source = in_site(from), end = in_site(to);
        if (end.size() == 1 || end == "COUT")
            return 0;
        const bool past_the_lut = source.size() == 2 && source[1] == 'X';
        return past_the_lut || end.substr(1) == "MUX" ? 205 : 100;
    }

    edge measure(const layout::pip &pip, int from, int to) const {
        if (pip.kind == layout::LUT_SWAP) {
            const int swap = reinterpret_cast<const int32_t *>(pip.extra.get())[2];
            const int pin = swap >> 4 & 0xF, role = swap & 0xF;
            return {to, uint16_t(LUT_PIN_PS[pin]), uint16_t(FAST_LUT_PIN_PS[pin]), 0,
                    uint8_t(pin == role ? 0 : std::max(pin, role) + 1)};
        }
        if (pip.kind != layout::GENERAL || pip.timing < 0)
            return {to, uint16_t(pip.kind == layout::INSIDE ? inside_ps(from, to) : 0), 0, 0, 0};

        const auto [tile, wire] = roots[to];
        const layout::node_reference *root = reference(tile, wire);
        const int node_timing =
            root ? db->node_shapes[uint16_t(root->dy) | uint32_t{root->wire} << 16].timing
                 : type(tile).wires[wire].timing;
        const layout::pip_timing &timing = db->grades[0].pips[pip.timing];
        const layout::node_timing metal =
            node_timing < 0 ? layout::node_timing{} : db->grades[0].nodes[node_timing];
        const double ps_per_femtofarad =
            (timing.resistance.slow_max + metal.ohms.slow_max / 2.0) * PS_PER_OHM_FEMTOFARAD;
        const double charging_ps = ps_per_femtofarad * metal.attofarads.slow_max / 1000;
        return {to, uint16_t(timing.delay.slow_max + charging_ps),
                uint16_t(timing.delay.fast_min + charging_ps),
                uint8_t(std::min(ps_per_femtofarad * BRANCH_FEMTOFARADS, 255.0)), 0};
    }

    std::vector<char> file;
    const layout::chip *db = nullptr;
    std::vector<type_facts> types;
    std::vector<int> columns, first_wire, node_of_wire;
    std::vector<in_tile> roots, pips;
};
