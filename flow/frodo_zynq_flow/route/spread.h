// The global placement. The units start in one heap, where their wires hold them, and a growing
// pressure spreads them until LUTs and flip-flops are nowhere denser than the sites. Block RAMs and
// DSPs are drawn to sites of their own.
#pragma once

#include "assign.h"
#include "field.h"
#include "urgency.h"

constexpr int SPREADING_STEPS = 1500, STEPS_PER_TIMING = 4, STEPS_PER_ASSIGNMENT = 2;
constexpr float FIRST_PRESSURE = 0.004F, LAST_PRESSURE = 2;
// Wires that are shorter than this, in steps, pull like springs. Longer ones pull evenly.
constexpr float FIRST_SOFTNESS = 6, LAST_SOFTNESS = 0.6F;
constexpr float MOMENTUM = 0.92F, STRIDE = 1;
// A block that chose its site at once would keep that chance choice. So it is drawn to a blur of
// sites, which sharpens until this share of the spreading is done.
constexpr float BLOCK_AREA = 30, FIRST_BLUR = 25, LAST_BLUR = 1.5F, SHARP_FROM = 0.8F;
// A small design is packed no more closely than this, so that it routes and finds its control sets.
constexpr float LUT_FILL = 0.8F, FLIP_FLOP_FILL = 0.82F;
// A switch box runs out of ways in before its slices run out of LUTs.
constexpr float AREA_PER_PIN = 0.1F, USUAL_PINS = 4;

class spreader {
  public:
    std::vector<point> places; // of the units, and then of the fillers

    spreader(design &placed, urgency &timing, dice &rolls)
        : d(placed), urgent(timing), random(rolls) {
        point middle;
        for (const site &s : d.sites)
            middle += s.at * (1 / float(d.sites.size()));
        // Fixed units take the fixed sites in order.
        auto fixed = d.sites_of[FIXED].begin();
        for (const unit &u : d.units)
            places.push_back(u.kind == FIXED ? d.sites[*fixed++].at : inside(middle + jitter()));
        add_resource(lut_areas(), LUT_FILL);
        add_resource(flip_flop_areas(), FLIP_FLOP_FILL);
        speeds.resize(places.size());
        anchors = places;
    }

    void spread() {
        for (int step = 0; step < SPREADING_STEPS; step++) {
            const float progress = float(step) / float(SPREADING_STEPS);
            const float softness =
                FIRST_SOFTNESS * std::pow(LAST_SOFTNESS / FIRST_SOFTNESS, progress);
            const float pressure =
                FIRST_PRESSURE * std::pow(LAST_PRESSURE / FIRST_PRESSURE, progress);
            if (step % STEPS_PER_TIMING == 0)
                urgent.update(places);
            if (step % STEPS_PER_ASSIGNMENT == 0)
                anchor_blocks(progress);
            loads.assign(places.size(), {});
            pull_nets(softness);
            pull_urgent_wires(softness);
            push_apart(pressure);
            move();
        }
        places.resize(d.units.size());
        for (int id = 0; id < d.count(); id++)
            if (!d.units[id].is_in_slice())
                places[id] = anchors[id];
    }

  private:
    // Fillers have no wires, and take up the supply that the design leaves.
    static constexpr float FILLER_AREA = 3;

    struct resource {
        field density;
        std::vector<std::pair<int, float>> users; // with their areas
    };

    struct load {
        point force;
        float stiffness = 1e-3F; // how quickly the force changes with the place
        void add(point more, float stiffer) { force += more, stiffness += stiffer; }
    };

    point jitter() { return {random.fraction() - 0.5F, random.fraction() - 0.5F}; }

    point inside(point p) const {
        return {std::clamp(p.x, 0.0F, d.size().x), std::clamp(p.y, 0.0F, d.size().y)};
    }

    std::vector<float> lut_areas() const {
        std::vector<float> areas;
        for (const unit &u : d.units) {
            const float usual = float(u.luts) * (1 - AREA_PER_PIN * USUAL_PINS);
            const float area = usual + AREA_PER_PIN * float(u.pins);
            areas.push_back(!u.is_in_slice() ? 0 : u.is_whole() ? POSITIONS : area);
        }
        return areas;
    }

    // A control set takes whole slices.
    std::vector<float> flip_flop_areas() const {
        std::vector<float> areas, of_set(d.units.size() + 2);
        for (const unit &u : d.units) {
            areas.push_back(u.is_in_slice() ? float(std::max(u.first_flip_flops, u.bypasses)) : 0);
            of_set[u.control_set + 1] += areas.back();
        }
        for (int id = 0; id < d.count(); id++)
            if (const float all = of_set[d.units[id].control_set + 1]; all > 0)
                areas[id] *= POSITIONS * std::ceil(all / POSITIONS) / all;
        return areas;
    }

    void add_resource(const std::vector<float> &areas, float fill) {
        resource &r = resources.emplace_back(resource{field(d.size()), {}});
        float demand = 0;
        for (int id = 0; id < d.count(); id++)
            if (areas[id] > 0)
                r.users.emplace_back(id, areas[id]), demand += areas[id];
        std::vector<int> slices = d.sites_of[SLICE];
        slices.insert(slices.end(), d.sites_of[MEMORY_SLICE].begin(),
                      d.sites_of[MEMORY_SLICE].end());
        for (; demand < fill * float(POSITIONS * slices.size()); demand += FILLER_AREA) {
            r.users.emplace_back(places.size(), FILLER_AREA);
            places.push_back(
                inside(d.sites[slices[random.below(int(slices.size()))]].at + jitter()));
        }
        for (const int at : slices)
            r.density.add_supply(d.sites[at].at, demand / float(slices.size()));
    }

    void anchor_blocks(float progress) {
        for (const int kind : {BLOCK_RAM, DSP}) {
            std::vector<int> blocks;
            std::vector<point> wanted, offered;
            for (int id = 0; id < d.count(); id++)
                if (d.units[id].kind == kind)
                    blocks.push_back(id), wanted.push_back(places[id]);
            for (const int at : d.sites_of[kind])
                offered.push_back(d.sites[at].at);
            const float blur = FIRST_BLUR * std::pow(LAST_BLUR / FIRST_BLUR, progress / SHARP_FROM);
            const std::vector<point> chosen =
                progress < SHARP_FROM ? assign_roughly(wanted, offered, blur, prices[kind])
                                      : assign(wanted, offered);
            for (size_t k = 0; k < blocks.size(); k++)
                anchors[blocks[k]] = chosen[k];
        }
    }

    // A net shrinks its bounding box, whose edges are smoothed as the log of a sum of exponentials.
    void pull_nets(float softness) {
        using edges = std::array<double, 4>;
        std::vector<edges> nearness(d.units.size());
        for (int id = 0; id < d.count(); id++) {
            const double x = std::exp(double{places[id].x / softness});
            const double y = std::exp(double{places[id].y / softness});
            nearness[id] = {1 / x, x, 1 / y, y};
        }
        for (const std::vector<int> &net : d.nets) {
            // A tree through many pins is longer than half its box's outline.
            const float pins = float(net.size()),
                        weight = std::max(1.0F, 0.3F + 0.37F * std::sqrt(pins));
            edges scale{};
            for (const int id : net)
                for (int edge = 0; edge < 4; edge++)
                    scale[edge] += nearness[id][edge];
            for (double &each : scale)
                each = weight / each;
            const float stiffness = weight * std::min(0.7F, 3 / pins) / softness;
            for (const int id : net) {
                const edges &near = nearness[id];
                loads[id].add({float(near[0] * scale[0] - near[1] * scale[1]),
                               float(near[2] * scale[2] - near[3] * scale[3])},
                              stiffness);
            }
        }
    }

    void pull_urgent_wires(float softness) {
        const auto eased = [&](float gap) {
            return gap / std::sqrt(gap * gap + softness * softness);
        };
        for (size_t i = 0; i < d.wires.size(); i++) {
            if (!urgent.matters(i))
                continue;
            const wire &w = d.wires[i];
            const point gap = places[w.to] - places[w.from];
            const point force = point{eased(gap.x), eased(gap.y)} * urgent.weights[i];
            loads[w.from].add(force, urgent.weights[i] / softness);
            loads[w.to].add(force * -1, urgent.weights[i] / softness);
        }
    }

    void push_apart(float pressure) {
        for (resource &r : resources) {
            r.density.clear_demand();
            for (const auto &[id, area] : r.users)
                r.density.add_demand(places[id], area);
            r.density.solve();
            for (const auto &[id, area] : r.users) {
                const auto [push, density] = r.density.read(places[id]);
                loads[id].add(push * (pressure * area), pressure * area * std::max(density, 1.0F));
            }
        }
        for (int id = 0; id < d.count(); id++)
            if (!d.units[id].is_in_slice())
                loads[id].add((anchors[id] - places[id]) * (pressure * BLOCK_AREA),
                              pressure * BLOCK_AREA);
    }

    void move() {
        for (int id = 0; id < int(places.size()); id++) {
            const bool is_unit = id < d.count();
            if (is_unit && (d.units[id].kind == FIXED || d.units[id].below != NONE))
                continue;
            const int above = is_unit ? d.units[id].above : NONE;
            load all = loads[id];
            for (int link = above; link != NONE; link = d.units[link].above)
                all.add(loads[link].force, loads[link].stiffness);
            const point speed = speeds[id] * MOMENTUM + all.force * (STRIDE / all.stiffness);
            point to = inside(places[id] + speed);
            speeds[id] = to - std::exchange(places[id], to);
            for (int link = above; link != NONE; link = d.units[link].above)
                places[link] = to = inside(to - point{0, 1});
        }
    }

    design &d;
    urgency &urgent;
    dice &random;
    std::vector<resource> resources;
    std::vector<point> speeds, anchors;
    std::vector<load> loads;
    std::vector<double> prices[FIXED]; // of the blocks' sites
};
