// Routes by negotiation (McMurchie and Ebeling's PathFinder): nets may share a node at first, at a
// price that rises until none do. The longer the paths through a connection, the more it pays for
// speed. One that would break a hold time takes a detour. nets.py writes the problem to standard
// input, and reads each net's wires and pips.
#include <cmath>
#include <cstdlib>
#include <iostream>
#include <queue>
#include <set>

#include "chip.h"
#include "hold.h"
#include "paths.h"

namespace {

constexpr int CONSTANT_NETS = 2; // the first: 0 and 1

// Costs are in ns. A connection with time to spare pays by the node.
constexpr float NODE_COST = 0.14F, COST_PER_NS = 0.25F;
constexpr float FIRST_SHARING_COST = 0.25F, SHARING_GROWTH = 1.22F, MOST_SHARING_COST = 400;
constexpr float HISTORY_COST = 0.35F;
constexpr float LEAST_URGENT = 0.3F, MOST_URGENCY = 0.98F, URGENCY_POWER = 5, URGENCY_MEMORY = 0.75F;
constexpr float HURRIED_SHARE = 0.88F; // a connection is routed again for its speed alone
constexpr int HURRYING_PASSES = 30, MOST_PASSES = 600, POLISHING_PASSES = 4;
// Once all is routed, the longest paths take wires from the others, and that is negotiated again.
constexpr int ROUNDS = 5, HURRYING_PASSES_IN_A_ROUND = 14;
constexpr float ROUND_SHARING_COST = 0.5F, ROUND_GROWTH = 1.4F, ROUND_GAIN_NS = 0.12F;
// A connection grows more urgent each time that it misses the round's goal.
constexpr float BLAME_PER_NS = 10, BLAME_MEMORY = 0.98F;

// What is left to the target is guessed a little too high, which makes the search much quicker.
constexpr float LAST_STEPS_COST = 0.7F, URGENT_LAST_STEPS_COST = 0.3F, HOP_COST = 0.15F, COST_PER_BOX = 0.05F,
                URGENT_COST_PER_BOX = 0.034F;
constexpr int MOST_SEEDS = 24;
constexpr int NEAR_BOXES = 2, STRAY_BOXES = 14;
// Ways to a node whose delays differ by less than this count as one.
constexpr float DETOUR_STEP_NS = 0.025F;
constexpr size_t MOST_WAYS = 400'000;
constexpr float LONG_HOLD_NS = 0.15F; // Such a sink goes first, before another takes its pin.

struct sink {
    int net, node, swaps;
    float urgency = 0, blame = 0;
    int branch = NONE;
    bool was_early = false;
};

// A node of a net's tree. Parents come before their children.
struct branch {
    int node, parent, edge;
    float ns, fast_ns = 0;
    box exits{};
};

struct net {
    int source = NONE;
    std::vector<int> sinks;
    std::vector<branch> tree;
};

struct node_state {
    box exits; // into the general routing
    float history = 1, cost = 0;
    int users = 0;
    int parent = NONE, edge = NONE;
    int reached_in = 0, leads_to_target_in = 0; // numbers of searches
    int branch = NONE;                          // in the net being routed
};

class router {
  public:
    explicit router(const std::string &database) : graph(database), states(graph.nodes()) {
        for (size_t node = 0; node < states.size(); node++)
            if (graph.general[node])
                states[node].exits = graph.boxes[node];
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
                graph.boxes[nets[sinks[i].net].source].distance(aim_at(sinks[i].node));
            timing.connections[i].wire_ns =
                LAST_STEPS_COST + COST_PER_BOX * float(std::min(boxes, 200));
        }
        weigh();
    }

    void route_all() {
        negotiate(FIRST_SHARING_COST, SHARING_GROWTH, HURRYING_PASSES);
        float shortest_ns = INFINITY;
        for (int round = 0; round <= ROUNDS; round++) {
            if (round > 0)
                negotiate(ROUND_SHARING_COST, ROUND_GROWTH, HURRYING_PASSES_IN_A_ROUND);
            polish();
            negotiate(MOST_SHARING_COST, 1, 0); // A hastened wire may have made a path too short.
            if (timing.longest < shortest_ns)
                shortest_ns = timing.longest, best = nets;
            goal_ns = shortest_ns - ROUND_GAIN_NS;
            std::cerr << "Routing: round " << round << " of " << ROUNDS << ", longest path about " << timing.longest << " ns, after "<<passes<<"\n";
        }
    }

    void print() const {
        for (size_t number = 0; number < best.size(); number++)
            for (const branch &b : best[number].tree)
                std::cout << number << ' '
                          << (b.parent == NONE ? graph.name_of(b.node) : graph.name_of_edge(b.edge))
                          << '\n';
    }

  private:
    void negotiate(float first_cost, float growth, int hurrying_passes) {
        sharing_cost = first_cost;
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
                std::cerr << "Routing: pass " << pass << ", " << shared << " shared wires, " << early
                      << " too short, longest path about " << timing.longest << " ns\n";
            if (shared == 0 && early == 0)
                return;
            sharing_cost = std::min(sharing_cost * growth, MOST_SHARING_COST);
        }
        throw std::runtime_error("The design is too crowded to route.");
    }

    // Tries the longest paths again on the wires that are still free.
    void polish() {
        sharing_cost = MOST_SHARING_COST;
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
            s.blame = BLAME_MEMORY * s.blame + BLAME_PER_NS * std::max(share * timing.longest - goal_ns, 0.0F);
            const float now = 1 - (1 - MOST_URGENCY * std::pow(share, URGENCY_POWER)) / (1 + s.blame);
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
            connect(n, sinks[s], least_ns(s));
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
                    grow(n, {b.node, b.parent == NONE ? NONE : kept[b.parent], b.edge, b.ns});
        for (const int s : n.sinks)
            if (sinks[s].branch != NONE)
                sinks[s].branch = kept[sinks[s].branch];
        if (n.tree.empty() && n.source != NONE)
            grow(n, {n.source, NONE, NONE, 0});
    }

    int grow(net &n, const branch &b) {
        n.tree.push_back(b);
        n.tree.back().exits = states[b.node].exits;
        if (b.parent != NONE)
            n.tree.back().fast_ns = n.tree[b.parent].fast_ns + fast_delay(b.edge);
        return states[b.node].branch = int(n.tree.size()) - 1;
    }

    // Each branch slows the node that it leaves.
    void measure(net &n) {
        std::vector<int> children(n.tree.size());
        for (const branch &b : n.tree)
            if (b.parent != NONE)
                children[b.parent]++;
        for (size_t at = 0; at < n.tree.size(); at++)
            if (branch &b = n.tree[at]; b.parent != NONE)
                b.ns = n.tree[b.parent].ns + delay(graph.edges[b.edge], children[at]);
        for (const int s : n.sinks)
            if (const branch &end = n.tree[sinks[s].branch]; is_timed(s))
                timing.connections[s].wire_ns = end.ns, shortest.wires[s].ns = end.fast_ns;
    }

    static float delay(const edge &e, int children = 1) {
        return float(e.ps + e.ps_per_branch * children) / 1000;
    }

    float fast_delay(int index) const {
        return float(graph.edges[index].fast_ps + graph.edges[index].ps_per_branch) / 1000;
    }

    // Starts a search: marks the nodes that can only reach this pin, and says where they are
    // entered.
    box aim_at(int pin) {
        search++;
        box target;
        for (std::vector<int> left = {pin}; !left.empty();) {
            const int node = left.back();
            left.pop_back();
            if (std::exchange(states[node].leads_to_target_in, search) == search)
                continue;
            if (const box &b = graph.boxes[node]; !b.empty())
                target.include(b.left, b.low), target.include(b.right, b.high);
            for (auto [each, end] = graph.feeders.equal_range(node); each != end; ++each)
                left.push_back(each->second);
        }
        return target;
    }

    struct candidate {
        float guess, cost;
        int node;
        bool operator<(const candidate &other) const { return guess > other.guess; }
    };

    void connect(net &n, sink &s, float least) {
        routing = &n;
        target = aim_at(s.node);
        urgency = s.urgency;
        queue = {};
        reach = seed(n, s.net) + STRAY_BOXES;
        while (!queue.empty() && queue.top().node != s.node) {
            const candidate c = queue.top();
            queue.pop();
            if (c.cost <= states[c.node].cost)
                for_each_exit(c.node, s, [&](int e) { step(c, e); });
        }
        if (queue.empty())
            throw std::runtime_error("No wire leads to " + graph.name_of(s.node));
        if (least > 0 && found_fast_ns(s.node) < least)
            find_detour(s, least + DETOUR_STEP_NS);
        s.branch = attach(n, s.node);
    }

    template <typename Visit>
    void for_each_exit(int node, const sink &s, Visit visit) {
        const int boxes = boxes_left(node);
        for (int e = graph.first_edge[node]; boxes <= reach && e < graph.first_pin_edge[node]; e++)
            visit(e);
        for (int e = graph.first_pin_edge[node];
             boxes <= NEAR_BOXES && e < graph.first_edge[node + 1]; e++)
            if (leads_to_target(graph.edges[e].to) && graph.edges[e].swaps <= s.swaps)
                visit(e);
    }

    float found_fast_ns(int node) const {
        const node_state &state = states[node];
        return state.branch != NONE ? routing->tree[state.branch].fast_ns
                                    : found_fast_ns(state.parent) + fast_delay(state.edge);
    }

    // Replaces the way found with the cheapest that is slow enough, if it finds one. A node is
    // tried again for each delay that reaches it.
    void find_detour(const sink &s, float least) {
        std::vector<branch> ways; // A candidate's node is here an index into these.
        std::set<std::pair<int, int>> tried;
        const auto offer_way = [&](const branch &way, float cost) {
            const float missing = std::max(0.0F, least - way.fast_ns);
            const float left = leads_to_target(way.node) ? 0 : guess(boxes_left(way.node));
            queue.push({cost + left + missing, cost, int(ways.size())});
            ways.push_back(way);
        };
        const auto passes_through = [&](int way, int node) {
            while (way != NONE && ways[way].node != node)
                way = ways[way].parent;
            return way != NONE;
        };
        queue = {};
        for (const branch &b : routing->tree)
            offer_way({b.node, NONE, NONE, 0, b.fast_ns}, urgency * b.ns);
        while (!queue.empty() && ways.size() < MOST_WAYS) {
            const candidate c = queue.top();
            const branch way = ways[c.node];
            queue.pop();
            if (way.node == s.node && way.fast_ns >= least) {
                for (branch b = way; b.parent != NONE; b = ways[b.parent])
                    states[b.node].parent = ways[b.parent].node, states[b.node].edge = b.edge;
                return;
            }
            if (tried
                    .emplace(way.node,
                             int(std::ceil(std::max(0.0F, least - way.fast_ns) / DETOUR_STEP_NS)))
                    .second)
                for_each_exit(way.node, s, [&](int e) {
                    const int to = graph.edges[e].to;
                    if (states[to].branch == NONE && !passes_through(c.node, to))
                        offer_way({to, c.node, e, 0, way.fast_ns + fast_delay(e)},
                                  c.cost + cost_of(graph.edges[e]));
                });
        }
    }

    int boxes_to(const box &b) const {
        return target.empty() || b.empty() ? 0 : b.distance(target);
    }
    int boxes_left(int node) const {
        return leads_to_target(node) ? 0 : boxes_to(states[node].exits);
    }
    bool leads_to_target(int node) const { return states[node].leads_to_target_in == search; }
    float tree_ns(int at) const { return routing->tree[at].ns; }

    float guess(int boxes) const {
        const float per_box = urgency * URGENT_COST_PER_BOX + (1 - urgency) * COST_PER_BOX;
        return urgency * URGENT_LAST_STEPS_COST + (1 - urgency) * LAST_STEPS_COST + (boxes == 0 ? 0 : HOP_COST + per_box * float(boxes));
    }

    void offer(int node, float cost, int parent, int edge) {
        node_state &state = states[node];
        if (state.reached_in == search && state.cost <= cost)
            return;
        state.reached_in = search, state.cost = cost, state.parent = parent, state.edge = edge;
        queue.push({cost + (leads_to_target(node) ? 0 : guess(boxes_left(node))), cost, node});
    }

    // Offers the parts of the tree that are worth starting from. Returns how far off the farthest
    // is.
    int seed(const net &n, int number) {
        if (number < CONSTANT_NETS) {
            for (const auto &[node, place] : graph.constants[number])
                if (place.distance(target) <= NEAR_BOXES)
                    offer(node, 0, NONE, NONE);
            return 0;
        }
        starts.clear();
        for (const branch &b : n.tree)
            if (!b.exits.empty() || b.parent == NONE)
                starts.push_back(
                    {urgency * b.ns + guess(boxes_to(b.exits)), urgency * b.ns, b.node});
        const auto count = std::min<ptrdiff_t>(MOST_SEEDS, ptrdiff_t(starts.size()));
        std::nth_element(starts.begin(), starts.begin() + count - 1, starts.end(),
                         [](const candidate &a, const candidate &b) { return a.guess < b.guess; });
        int farthest = 0;
        for (const candidate &c : starts)
            if (&c < starts.data() + count || c.node == n.source) {
                offer(c.node, c.cost, NONE, NONE);
                farthest = std::max(farthest, boxes_left(c.node));
            }
        return farthest;
    }

    void step(const candidate &from, int index) {
        const edge &e = graph.edges[index];
        const node_state &to = states[e.to];
        if (to.branch != NONE)
            return offer(e.to, urgency * tree_ns(to.branch), NONE, NONE);
        offer(e.to, from.cost + cost_of(e), from.node, index);
    }

    float cost_of(const edge &e) const {
        const node_state &to = states[e.to];
        const float ns = delay(e);
        const float price =
            (NODE_COST + COST_PER_NS * ns) * to.history * (1 + sharing_cost * float(to.users));
        return urgency * ns + (1 - urgency) * price;
    }

    int attach(net &n, int node) {
        const node_state &state = states[node];
        if (state.branch != NONE)
            return state.branch;
        if (state.parent == NONE)
            return grow(n, {node, NONE, NONE, 0});
        const int parent = attach(n, state.parent);
        return grow(n,
                    {node, parent, state.edge, n.tree[parent].ns + delay(graph.edges[state.edge])});
    }

    const chip graph;
    std::vector<node_state> states;
    paths timing;
    hold shortest;
    std::vector<net> nets, best;
    std::vector<sink> sinks;
    float sharing_cost = 0, goal_ns = INFINITY;
    int passes = 0;

    // Of the search in progress.
    int search = 0, reach = 0;
    const net *routing = nullptr;
    std::vector<candidate> starts;
    box target;
    float urgency = 0;
    std::priority_queue<candidate> queue;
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
