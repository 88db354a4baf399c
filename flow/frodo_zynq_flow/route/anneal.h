// The detailed placement: a cool simulated annealing, in which every move keeps the rules.
#pragma once

#include "floor.h"
#include "urgency.h"

constexpr int TEMPERATURES = 200, SWEEPS_PER_TEMPERATURE = 6;
constexpr float HOTTEST = 3, COLDEST = 0.3F;
// Moves are short, or a path could grow too long before it is timed again.
constexpr int REACH = 2;                           // in columns
constexpr float AIMED_REACH = 6, BLOCK_REACH = 16; // in steps
// Of a hundred moves: those that aim at a neighbour, and those that take all of a slice along.
constexpr int AIMED_MOVES = 30, SLICE_MOVES = 10;
// A net that stays at its switch box takes no wire at all.
constexpr float LEAVING_STEPS = 2;
// A slice that holds any flip-flop is closed to all other control sets, so opening one has a price.
constexpr float OPENING_COST = 1, OPENING_COST_PER_DEGREE = 2;
// A guest in a second flip-flop is as slow as if its wires were this much longer.
constexpr float SECOND_FLIP_FLOP_STEPS = 4;
// A switch box that too many nets enter cannot be routed.
constexpr float CROWDING_COST = 0.1F;
constexpr int EASY_PINS = 26;
// A wider net than this is drawn as a star, since finding its tree would take too long.
constexpr int WIDEST_TREE = 48;

class annealer {
  public:
    annealer(const design &placed, floor_plan &filled, urgency &timing, dice &rolls)
        : d(placed), plan(filled), urgent(timing), random(rolls) {}

    void anneal() {
        for (int step = 0; step <= TEMPERATURES; step++) {
            temperature = HOTTEST * std::pow(COLDEST / HOTTEST, float(step) / float(TEMPERATURES));
            urgent.update(plan.places);
            const long length = draw_links();
            if (step % (TEMPERATURES / 5) == 0)
                std::cerr << "Placing: " << 100 * step / TEMPERATURES << "%, wire length " << length
                          << ", longest path about " << d.timing.longest << " ns\n";
            for (int sweep = 0; sweep < SWEEPS_PER_TEMPERATURE; sweep++)
                for (int id = 0; id < d.count(); id++)
                    if (d.units[id].kind != FIXED && d.units[id].below == NONE)
                        try_move(id);
        }
    }

  private:
    struct link {
        int other;
        float weight;
    };

    // Units that go from one site to another, and those that come back.
    struct trade {
        int here, there;
        group going, coming;
    };

    static float length(point a, point b) {
        const float apart = steps(a, b);
        return apart + std::min(apart, LEAVING_STEPS);
    }

    // Until they are drawn again, these stand for the nets. Returns their length.
    long draw_links() {
        links.resize(d.units.size());
        for (std::vector<link> &each : links)
            each.clear();
        double total = 0;
        const auto draw = [&](int a, int b, float weight) {
            join(a, b, weight);
            total += weight * steps(plan.places[a], plan.places[b]);
        };
        for (const std::vector<int> &net : d.nets)
            if (int(net.size()) <= WIDEST_TREE)
                span(net, [&](int a, int b) { draw(a, b, 1); });
            else
                for (size_t k = 1; k < net.size(); k++)
                    draw(net[0], net[k], 1 / std::sqrt(float(net.size())));
        for (size_t i = 0; i < d.wires.size(); i++)
            if (urgent.matters(i))
                join(d.wires[i].from, d.wires[i].to, urgent.weights[i]);
        return std::lround(total);
    }

    void join(int a, int b, float weight) {
        for (const auto &[from, to] : {std::pair{a, b}, {b, a}})
            links[from].push_back({to, weight});
    }

    // The shortest tree through a net's units, by Prim's method.
    template <typename Draw>
    void span(const std::vector<int> &net, Draw draw) {
        outside.clear();
        for (size_t k = 1; k < net.size(); k++)
            outside.push_back({INFINITY, net[k], NONE});
        for (int joined = net[0]; !outside.empty(); outside.pop_back()) {
            branch *nearest = outside.data();
            for (branch &b : outside) {
                if (const float apart = steps(plan.places[b.id], plan.places[joined]);
                    apart < b.apart)
                    b.apart = apart, b.from = joined;
                nearest = b.apart < nearest->apart ? &b : nearest;
            }
            draw(nearest->from, joined = nearest->id);
            *nearest = outside.back();
        }
    }

    int target_for(int id) {
        const unit &u = d.units[id];
        point from = plan.places[id];
        if (!u.is_in_slice()) {
            const int at = d.sites_of[u.kind][random.below(int(d.sites_of[u.kind].size()))];
            return steps(from, d.sites[at].at) <= BLOCK_REACH ? at : NONE;
        }
        const bool aims = !links[id].empty() && random.below(100) < AIMED_MOVES;
        if (aims) {
            const point aim = plan.places[links[id][random.below(int(links[id].size()))].other];
            from += (aim - from) * (AIMED_REACH / std::max(steps(from, aim), AIMED_REACH));
        }
        const int across = aims ? 1 : REACH, down = aims ? 1 : REACH + 1;
        const tile &t = d.tile_at(design::column_of(from) + random.below(2 * across + 1) - across,
                                  design::row_of(from) + random.below(2 * down + 1) - down);
        return t.slices.empty() ? NONE : t.slices[random.below(int(t.slices.size()))];
    }

    void try_move(int id) {
        const unit &u = d.units[id];
        const int here = plan.site_of[id], there = target_for(id);
        if (there == NONE || there == here)
            return;
        trades.clear();
        const bool takes_all = u.is_whole() || random.below(100) < SLICE_MOVES;
        if (takes_all ? propose_sites(id, there) : propose_unit(id, here, there))
            decide();
    }

    // Trades everything in each site of a chain, or in one site.
    bool propose_sites(int id, int there) {
        for (; id != NONE; id = d.units[id].above, there = d.sites[there].above) {
            const int here = plan.site_of[id];
            if (there == NONE)
                return false;
            for (const int other : plan.held[there])
                if (is_in_chain(other) || !d.units[other].suits(d.sites[here]))
                    return false;
            for (const int own : plan.held[here])
                if ((own != id && is_in_chain(own)) || !d.units[own].suits(d.sites[there]))
                    return false;
            trades.push_back({here, there, plan.held[here], plan.held[there]});
        }
        return true;
    }

    bool is_in_chain(int id) const {
        return d.units[id].above != NONE || d.units[id].below != NONE;
    }

    // Takes a position at random, and trades with whatever of the same sort is at it.
    bool propose_unit(int id, int here, int there) {
        trade &t = trades.emplace_back(trade{here, there, plan.alone(id), {}});
        int position = random.below(POSITIONS);
        for (const int other : plan.held[there])
            if (d.units[other].is_guest() == d.units[id].is_guest() && position-- == 0)
                t.coming = plan.alone(other);
        if (is_legal(t))
            return true;
        // The flip-flops may be in each other's way. Then all of them change places.
        if (t.going.clocked == 0 || random.below(4) != 0)
            return false;
        t.going = clocked_in(here), t.coming = clocked_in(there);
        return is_legal(t);
    }

    group clocked_in(int at) const {
        group g;
        for (const int id : plan.held[at])
            if (d.units[id].control_set != NONE)
                g.add(id, d.units[id]);
        return g;
    }

    bool is_legal(const trade &t) const {
        const auto is_whole = [&](int id) { return d.units[id].is_whole(); };
        return plan.held[t.here].can_trade(t.going, t.coming) &&
               plan.held[t.there].can_trade(t.coming, t.going) &&
               std::none_of(t.going.begin(), t.going.end(), is_whole) &&
               std::none_of(t.coming.begin(), t.coming.end(), is_whole);
    }

    void decide() {
        float change = 0;
        for (const trade &t : trades) {
            change += side_cost(t.here, t.there, t.going, t.coming);
            change += side_cost(t.there, t.here, t.coming, t.going);
        }
        const bool keep = change <= 0 || (change < 15 * temperature &&
                                          random.fraction() < std::exp(-change / temperature));
        for (const trade &t : trades) {
            for (const group *moved : {&t.going, &t.coming})
                for (const int id : *moved)
                    if (keep)
                        plan.lift(id);
                    else
                        plan.places[id] = d.sites[plan.site_of[id]].at;
            if (!keep)
                continue;
            for (const int id : t.going)
                plan.put(id, t.there);
            for (const int id : t.coming)
                plan.put(id, t.here);
        }
    }

    // What a trade adds to the cost of one site, and of the units that leave it. It moves their
    // places.
    float side_cost(int at, int to, const group &leaving, const group &coming) {
        const int clocked = plan.held[at].clocked;
        const int opened = int{clocked - leaving.clocked + coming.clocked > 0} - int{clocked > 0};
        float change = float(opened) * (OPENING_COST + OPENING_COST_PER_DEGREE * temperature);
        change +=
            seconds_cost(plan.held[at], leaving, coming) - seconds_cost(plan.held[at], {}, {});
        if (d.sites[at].tile == d.sites[to].tile)
            return change;
        if (const int pins = plan.pins_in_tile[d.sites[at].tile]; d.sites[at].kind <= MEMORY_SLICE)
            change += crowding(pins - leaving.pins + coming.pins) - crowding(pins);
        const point from = d.sites[at].at, onto = d.sites[to].at;
        for (const int id : leaving) {
            for (const link &l : links[id])
                change += l.weight *
                          (length(onto, plan.places[l.other]) - length(from, plan.places[l.other]));
            plan.places[id] = onto;
        }
        return change;
    }

    // The least urgent guests take the second flip-flops.
    float seconds_cost(const group &held, const group &leaving, const group &coming) {
        const int seconds =
            held.first_flip_flops - leaving.first_flip_flops + coming.first_flip_flops - POSITIONS;
        if (seconds <= 0)
            return 0;
        guests.clear();
        for (const group *g : {&held, &coming})
            for (const int id : *g)
                if (d.units[id].is_guest() && std::count(leaving.begin(), leaving.end(), id) == 0)
                    guests.push_back(urgent.leaving[id]);
        std::sort(guests.begin(), guests.end());
        return SECOND_FLIP_FLOP_STEPS *
               std::accumulate(guests.begin(), guests.begin() + seconds, 0.0F);
    }

    static float crowding(int pins) {
        const int excess = std::max(pins - EASY_PINS, 0);
        return CROWDING_COST * float(excess * excess);
    }

    struct branch {
        float apart;
        int id, from;
    };

    const design &d;
    floor_plan &plan;
    urgency &urgent;
    dice &random;
    std::vector<std::vector<link>> links;
    std::vector<branch> outside;
    std::vector<trade> trades;
    std::vector<float> guests;
    float temperature = 0;
};
