// Which units each site holds, and the rules for that: a slice has four LUT sites and four bypass
// pins, and its flip-flops share their enable and reset.
#pragma once

#include <array>
#include <numeric>
#include <tuple>

#include "design.h"

// Some units that are, or could be, in one site.
struct group {
    std::array<int, 2 * POSITIONS> ids;
    int size = 0, luts = 0, bypasses = 0, first_flip_flops = 0, clocked = 0, control_set = NONE,
        pins = 0;

    const int *begin() const { return ids.data(); }
    const int *end() const { return ids.data() + size; }

    void add(int id, const unit &u) {
        ids[size++] = id;
        count(u, 1);
        control_set = std::max(control_set, u.control_set);
    }

    void remove(int id, const unit &u) {
        *std::find(ids.begin(), ids.end(), id) = ids[size - 1];
        size--;
        count(u, -1);
        control_set = clocked == 0 ? NONE : control_set;
    }

    bool can_trade(const group &leaving, const group &coming) const {
        return luts - leaving.luts + coming.luts <= POSITIONS &&
               bypasses - leaving.bypasses + coming.bypasses <= POSITIONS &&
               (coming.clocked == 0 || clocked == leaving.clocked ||
                control_set == coming.control_set);
    }

  private:
    void count(const unit &u, int sign) {
        luts += sign * u.luts, bypasses += sign * u.bypasses, pins += sign * u.pins;
        first_flip_flops += sign * u.first_flip_flops;
        clocked += u.control_set == NONE ? 0 : sign;
    }
};

class floor_plan {
  public:
    std::vector<group> held; // by each site
    std::vector<int> site_of, pins_in_tile;
    std::vector<point> places;

    explicit floor_plan(const design &placed)
        : held(placed.sites.size()), site_of(placed.units.size(), NONE),
          pins_in_tile(placed.tiles.size()), places(placed.units.size()), d(placed) {}

    void put(int id, int at) {
        held[at].add(id, d.units[id]);
        pins_in_tile[d.sites[at].tile] += d.units[id].pins;
        site_of[id] = at, places[id] = d.sites[at].at;
    }

    void lift(int id) {
        held[site_of[id]].remove(id, d.units[id]);
        pins_in_tile[d.sites[site_of[id]].tile] -= d.units[id].pins;
    }

    group alone(int id) const {
        group g;
        g.add(id, d.units[id]);
        return g;
    }

    // Puts each unit near where it wants to be, the hardest to house first. A slice that holds a
    // flip-flop is closed to other control sets, so a unit goes some steps further to open none.
    bool fill(const std::vector<point> &wanted, float opening_steps) {
        std::vector<int> order(d.units.size());
        std::iota(order.begin(), order.end(), 0);
        std::sort(order.begin(), order.end(), [&](int a, int b) { return rank(a) > rank(b); });
        for (int id : order) {
            if (d.units[id].below != NONE)
                continue;
            int at = nearest_site(id, wanted[id], opening_steps);
            if (at == NONE)
                return false;
            for (; id != NONE; id = d.units[id].above, at = d.sites[at].above)
                put(id, at);
        }
        return true;
    }

  private:
    std::tuple<int, int, int, int, int> rank(int id) const {
        const unit &u = d.units[id];
        int chain = int{u.is_whole()};
        for (int link = u.above; link != NONE; link = d.units[link].above)
            chain++;
        return {u.kind, chain, u.control_set != NONE, u.luts, -id};
    }

    bool has_room(int id, int at) const {
        for (; id != NONE; id = d.units[id].above, at = d.sites[at].above)
            if (at == NONE || !d.units[id].suits(d.sites[at]) || !held[at].can_trade({}, alone(id)))
                return false;
        return true;
    }

    int nearest_site(int id, point wanted, float opening_steps) const {
        const unit &u = d.units[id];
        int best = NONE;
        float least = INFINITY;
        const auto consider = [&](const std::vector<int> &sites) {
            for (const int at : sites) {
                const bool opens = u.control_set != NONE && held[at].clocked == 0;
                const float cost = steps(wanted, d.sites[at].at) + (opens ? opening_steps : 0);
                if (cost < least && has_room(id, at))
                    best = at, least = cost;
            }
        };
        if (!u.is_in_slice()) {
            consider(d.sites_of[u.kind]);
            return best;
        }
        const int column = design::column_of(wanted), row = design::row_of(wanted);
        for (int ring = 0; ring < d.columns + d.rows && float(ring - 1) < least; ring++)
            for (int across = -ring; across <= ring; across++)
                for (const int way : {-1, 1})
                    consider(
                        d.tile_at(column + across, row + way * (ring - std::abs(across))).slices);
        return best;
    }

    const design &d;
};
