// How much each wire's length matters to the clock.
//
// A fixed amount of weight is dealt to the ends of the paths, and more to the later ones. It flows
// back through each cell to its latest inputs. A wire keeps its weight for a while, so that it does
// not stretch again as soon as its path is no longer the longest.
#pragma once

#include "design.h"

// Fitted to routed wires on long paths. The first steps cost most, as they take short wires.
constexpr float WIRE_NS = 0.55F, NS_PER_STEP = 0.034F, NS_PER_FIRST_STEP = 0.01F, FIRST_STEPS = 16;
constexpr float NS_PER_ROOT_OF_FAN_OUT = 0.03F, MOST_FAN_OUT = 200;
constexpr float ACROSS_REGIONS_NS = 0.11F;

constexpr float WEIGHT_PER_UNIT = 0.3F, MOST_AT_AN_END = 60, MOST_ON_A_WIRE = 100;
// A path that is this much shorter gets 1/e of the weight.
constexpr float END_SCALE_NS = 0.25F, INPUT_SCALE_NS = 0.2F;
constexpr float MEMORY = 0.95F;

class urgency {
  public:
    std::vector<float> weights; // of each wire, against 1 for a wire's length alone
    std::vector<float> leaving; // the sum of those that each unit drives

    explicit urgency(design &placed) : weights(placed.wires.size()), d(placed) {}

    void update(const std::vector<point> &places) {
        estimate_delays(places);
        d.timing.analyse();
        const std::vector<connection> &connections = d.timing.connections;
        std::vector<float> flows(connections.size()), shares(d.timing.before.size());
        std::vector<float *> ends;
        for (size_t i = 0; i < flows.size(); i++) {
            const connection &c = connections[i];
            const float arrival = d.timing.before[c.from] + c.cells_ns + c.wire_ns;
            if (c.ends_path) {
                flows[i] = std::exp((arrival - d.timing.longest) / END_SCALE_NS);
                ends.push_back(&flows[i]);
            } else {
                flows[i] = std::exp((arrival - d.timing.before[c.to]) / INPUT_SCALE_NS);
                shares[c.to] += flows[i];
            }
        }
        deal(ends);
        std::vector<float> through(shares.size());
        leaving.assign(d.units.size(), 0);
        for (size_t i = flows.size(); i-- > 0;) {
            const connection &c = connections[i];
            if (!c.ends_path)
                flows[i] *= through[c.to] / std::max(shares[c.to], 1.0F);
            flows[i] = flows[i] < NEGLIGIBLE ? 0 : flows[i];
            through[c.from] += flows[i];
            const float kept = weights[i] < NEGLIGIBLE ? 0 : MEMORY * weights[i];
            weights[i] = kept + (1 - MEMORY) * std::min(flows[i], MOST_ON_A_WIRE);
            leaving[d.wires[i].from] += weights[i];
        }
    }

    bool matters(size_t i) const {
        return weights[i] > WORTH_A_LINK && d.wires[i].net != NONE &&
               d.wires[i].from != d.wires[i].to;
    }

  private:
    static constexpr float NEGLIGIBLE = 1e-4F, WORTH_A_LINK = 0.05F;
    static constexpr int ROUNDS_OF_DEALING = 12;

    // The clock's delays at the cells in the middle of a path cancel.
    void estimate_delays(const std::vector<point> &places) {
        std::vector<const tile *> tiles(places.size());
        for (size_t id = 0; id < places.size(); id++)
            tiles[id] = &d.tile_at(places[id]);
        for (size_t i = 0; i < d.wires.size(); i++) {
            const wire &w = d.wires[i];
            const tile &from = *tiles[w.from], &to = *tiles[w.to];
            float &ns = d.timing.connections[i].wire_ns;
            ns = w.in_slices_ns + from.clock_ns - to.clock_ns;
            if (w.net == NONE)
                continue;
            const float length = steps(places[w.from], places[w.to]);
            const float fan_out = std::min(float(d.nets[w.net].size()), MOST_FAN_OUT);
            ns +=
                WIRE_NS + NS_PER_STEP * length + NS_PER_FIRST_STEP * std::min(length, FIRST_STEPS);
            ns += NS_PER_ROOT_OF_FAN_OUT * std::sqrt(fan_out);
            ns += from.region == to.region ? 0 : ACROSS_REGIONS_NS;
        }
    }

    // Scales the ends' weights up to the amount. None takes more than its limit, since a path may
    // be too long wherever its cells are.
    void deal(const std::vector<float *> &ends) const {
        double scale = 1;
        for (int round = 0; round < ROUNDS_OF_DEALING; round++) {
            double left = WEIGHT_PER_UNIT * float(d.count()), unlimited = 1e-30;
            for (const float *end : ends)
                if (scale * *end < MOST_AT_AN_END)
                    unlimited += *end;
                else
                    left -= MOST_AT_AN_END;
            scale = std::max(left, 1.0) / unlimited;
        }
        for (float *end : ends)
            *end = float(std::min(scale * *end, double{MOST_AT_AN_END}));
    }

    design &d;
};
