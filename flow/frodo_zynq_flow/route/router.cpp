// Routes by negotiation (McMurchie and Ebeling's PathFinder): nets may share a node at first, at a
// price that rises until none do. The longer the paths through a connection, the more it pays for
// speed. One that would break a hold time takes a detour. nets.py writes the problem to standard
// input, and reads each net's wires and pips.
#include <cmath>
#include <cstdlib>
#include <iostream>
#include <tuple>

#include "hold.h"
#include "search.h"

namespace {

constexpr float FIRST_SHARING_COST = 0.25F, SHARING_GROWTH = 1.22F, MOST_SHARING_COST = 400;
constexpr float HISTORY_COST = 0.35F;
constexpr float LEAST_URGENT = 0.3F, MOST_URGENCY = 0.98F, URGENCY_POWER = 5,
                URGENCY_MEMORY = 0.75F;
constexpr float HURRIED_SHARE = 0.88F; // a connection is routed again for its speed alone
constexpr int HURRYING_PASSES = 30, MOST_PASSES = 600, POLISHING_PASSES = 4;
// Once all is routed, the longest paths take wires from the others, and that is negotiated again.
// The best of these rounds is kept.
constexpr int ROUNDS = 16, HURRYING_PASSES_IN_A_ROUND = 14;
constexpr float ROUND_SHARING_COST = 0.5F, ROUND_GROWTH = 1.4F, ROUND_GAIN_NS = 0.12F;
// A connection grows more urgent each time that it misses the round's goal.
constexpr float BLAME_PER_NS = 10, BLAME_MEMORY = 0.98F;

constexpr float LONG_HOLD_NS = 0.15F; // Such a sink goes first, before another takes its pin.

class router {
  public:
    explicit router(const std::string &database) : ways(database) {
        timing.read();
        shortest.read(timing);
        std::string from, to;
        // The first sinks are those of `timing`, and the rest take constants.
        for (int number = 0, swaps = 0; std::cin >> number >> from >> to >> swaps;) {
            nets.resize(std::max(nets.size(), size_t(number) + 1));
            nets[number].source = number < CONSTANT_NETS ? NONE : graph.node_named(from);
            nets[number].sinks.push_back(int(sinks.size()));
            sinks.push_back({number, graph.node_named(to), swaps});
        }
        for (size_t i = 0; i < timing.connections.size(); i++) {
            const int boxes =
                graph.boxes[nets[sinks[i].net].source].distance(ways.aim_at(sinks[i].node));
            timing.connections[i].wire_ns =
                LAST_STEPS_COST + COST_PER_BOX * float(std::min(boxes, 200));
        }
        weigh();
    }

    void route_all() {
        float shortest_ns = INFINITY;
        bool routed = negotiate(FIRST_SHARING_COST, SHARING_GROWTH, HURRYING_PASSES);
        for (int round = 1; routed; round++) {
            polish();
            // A hastened wire may have made a path too short.
            if (negotiate(MOST_SHARING_COST, 1, 0) && timing.longest < shortest_ns)
                shortest_ns = timing.longest, best = nets;
            std::cerr << "Routing: round " << round << " of " << ROUNDS << ", longest path about "
                      << shortest_ns << " ns\n";
            goal_ns = shortest_ns - ROUND_GAIN_NS;
            routed = round < ROUNDS &&
                     negotiate(ROUND_SHARING_COST, ROUND_GROWTH, HURRYING_PASSES_IN_A_ROUND);
        }
        if (best.empty())
            throw std::runtime_error("The design is too crowded to route.");
    }

    void print() const {
        for (size_t number = 0; number < best.size(); number++)
            for (const branch &b : best[number].tree)
                std::cout << number << ' '
                          << (b.parent == NONE ? graph.name_of(b.node) : graph.name_of_edge(b.edge))
                          << '\n';
    }

  private:
    // Returns whether it came to an end, with no node shared and no path too short.
    bool negotiate(float first_cost, float growth, int hurrying_passes) {
        ways.sharing_cost = first_cost;
        for (int pass = 1; pass <= MOST_PASSES; pass++) {
            passes++;
            reroute(pass <= hurrying_passes);
            int shared = 0;
            for (node_state &s : states)
                if (s.users > 1)
                    shared++, s.history += HISTORY_COST * float(s.users - 1);
            weigh();
            int early = 0;
            for (size_t s = 0; s < sinks.size(); s++)
                if (is_early(int(s)))
                    early++, sinks[s].was_early = true;
            if (passes == pass)
                std::cerr << "Routing: pass " << pass << ", " << shared << " shared wires, "
                          << early << " too short, longest path about " << timing.longest
                          << " ns\n";
            if (shared == 0 && early == 0)
                return true;
            ways.sharing_cost = std::min(ways.sharing_cost * growth, MOST_SHARING_COST);
        }
        return false;
    }

    // Tries the longest paths again on the wires that are still free.
    void polish() {
        ways.sharing_cost = MOST_SHARING_COST;
        for (node_state &s : states)
            s.history = 1;
        for (int pass = 0; pass < POLISHING_PASSES; pass++) {
            for (net &n : nets)
                try_to_hasten(n);
            weigh();
        }
    }

    bool is_timed(int s) const { return size_t(s) < timing.connections.size(); }

    void weigh() {
        shortest.analyse(timing);
        timing.analyse();
        for (size_t i = 0; i < timing.connections.size(); i++) {
            sink &s = sinks[i];
            const float share = timing.connections[i].share;
            s.blame = BLAME_MEMORY * s.blame +
                      BLAME_PER_NS * std::max(share * timing.longest - goal_ns, 0.0F);
            const float now =
                1 - (1 - MOST_URGENCY * std::pow(share, URGENCY_POWER)) / (1 + s.blame);
            s.urgency = std::max(now, URGENCY_MEMORY * s.urgency + (1 - URGENCY_MEMORY) * now);
        }
    }

    bool is_hurried(int s) const {
        const float share = is_timed(s) ? timing.connections[s].share : 0;
        return best.empty() ? share > HURRIED_SHARE : share * timing.longest > goal_ns;
    }

    float least_ns(int s) const { return is_timed(s) ? shortest.wires[s].least_ns : 0; }
    bool is_early(int s) const { return is_timed(s) && shortest.wires[s].ns < least_ns(s); }

    // Of two nets that share a node, the first to be routed again gives way. So the urgent go last.
    void reroute(bool hurrying) {
        std::vector<std::pair<float, net *>> order;
        for (net &n : nets) {
            float most = 0;
            for (const int s : due_sinks(n, hurrying))
                most = std::max(most, sinks[s].urgency < LEAST_URGENT ? 0 : sinks[s].urgency);
            order.emplace_back(most, &n);
        }
        std::sort(order.begin(), order.end());
        for (const auto &[most, n] : order)
            if (std::vector<int> due = due_sinks(*n, hurrying); !due.empty())
                route(*n, due);
    }

    std::vector<int> due_sinks(const net &n, bool hurrying) const {
        std::vector<bool> contested(n.tree.size());
        // Other sinks may share the only way into an early one's site.
        for (const int s : n.sinks)
            for (int at = is_early(s) ? sinks[s].branch : NONE; at != NONE;) {
                contested[at] = true;
                at = graph.general[n.tree[at].node] ? NONE : n.tree[at].parent;
            }
        for (size_t at = 0; at < n.tree.size(); at++)
            if (const branch &b = n.tree[at];
                states[b.node].users > 1 || (b.parent != NONE && contested[b.parent]))
                contested[at] = true;
        std::vector<int> due;
        for (const int s : n.sinks)
            if (passes == 2 || sinks[s].branch == NONE || contested[sinks[s].branch] ||
                (hurrying && is_hurried(s)))
                due.push_back(s);
        return due;
    }

    // The end of the longest path through the net, less a constant.
    float lateness(const net &n, const std::vector<float> &offsets) const {
        float worst = -1e9F;
        for (size_t k = 0; k < n.sinks.size(); k++)
            worst = std::max(worst, offsets[k] + timing.connections[n.sinks[k]].wire_ns);
        return worst;
    }

    void try_to_hasten(net &n) {
        std::vector<int> due;
        std::copy_if(n.sinks.begin(), n.sinks.end(), std::back_inserter(due),
                     [&](int s) { return is_hurried(s); });
        if (due.empty())
            return;
        std::vector<float> offsets;
        std::vector<int> branches;
        for (const int s : n.sinks) {
            offsets.push_back(timing.connections[s].share * timing.longest -
                              timing.connections[s].wire_ns);
            branches.push_back(sinks[s].branch);
        }
        const float before = lateness(n, offsets);
        const std::vector<branch> tree = n.tree;
        route(n, due);
        const auto is_shared = [&](const branch &b) { return states[b.node].users > 1; };
        if (lateness(n, offsets) <= before && std::none_of(n.tree.begin(), n.tree.end(), is_shared))
            return;
        occupy(n, -1);
        n.tree = tree;
        occupy(n, 1);
        for (size_t k = 0; k < n.sinks.size(); k++)
            sinks[n.sinks[k]].branch = branches[k];
        measure(n);
    }

    void occupy(const net &n, int change) {
        for (const branch &b : n.tree)
            states[b.node].users += change;
    }

    void route(net &n, std::vector<int> &due) {
        occupy(n, -1);
        for (const int s : due)
            sinks[s].branch = NONE;
        prune(n);
        const auto rank = [&](int s) {
            const bool detours = sinks[s].was_early || least_ns(s) > LONG_HOLD_NS;
            return std::tuple{detours ? -least_ns(s) : INFINITY, -sinks[s].urgency, s};
        };
        std::sort(due.begin(), due.end(), [&](int a, int b) { return rank(a) < rank(b); });
        for (const int s : due)
            ways.connect(n, sinks[s], least_ns(s));
        for (const branch &b : n.tree)
            states[b.node].branch = NONE;
        occupy(n, 1);
        measure(n);
    }

    // Keeps the branches that lead to a sink which is still connected.
    void prune(net &n) {
        std::vector<int> kept(n.tree.size(), NONE);
        for (const int s : n.sinks)
            for (int at = sinks[s].branch; at != NONE && kept[at] == NONE; at = n.tree[at].parent)
                kept[at] = 0;
        const std::vector<branch> old = std::exchange(n.tree, {});
        for (size_t at = 0; at < old.size(); at++)
            if (const branch &b = old[at]; kept[at] != NONE)
                kept[at] =
                    ways.grow(n, {b.node, b.parent == NONE ? NONE : kept[b.parent], b.edge, b.ns});
        for (const int s : n.sinks)
            if (sinks[s].branch != NONE)
                sinks[s].branch = kept[sinks[s].branch];
        if (n.tree.empty() && n.source != NONE)
            ways.grow(n, {n.source, NONE, NONE, 0});
    }

    // Each branch slows the node that it leaves.
    void measure(net &n) {
        std::vector<int> children(n.tree.size());
        for (const branch &b : n.tree)
            if (b.parent != NONE)
                children[b.parent]++;
        for (size_t at = 0; at < n.tree.size(); at++)
            if (branch &b = n.tree[at]; b.parent != NONE)
                b.ns = n.tree[b.parent].ns + finder::delay(graph.edges[b.edge], children[at]);
        for (const int s : n.sinks)
            if (const branch &end = n.tree[sinks[s].branch]; is_timed(s))
                timing.connections[s].wire_ns = end.ns, shortest.wires[s].ns = end.fast_ns;
    }

    finder ways;
    const chip &graph = ways.graph;
    std::vector<node_state> &states = ways.states;
    paths timing;
    hold shortest;
    std::vector<net> nets, best;
    std::vector<sink> sinks;
    float goal_ns = INFINITY;
    int passes = 0;
};

} // namespace

int main(int argc, char **argv) try {
    std::ios::sync_with_stdio(false);
    router design(argc == 2 ? argv[1] : "");
    design.route_all();
    design.print();
} catch (const std::exception &error) {
    std::cerr << error.what() << '\n';
    return EXIT_FAILURE;
}
