// Joins one sink to its net's tree, by the way that costs least at the nodes' present prices.
#pragma once

#include <cmath>
#include <queue>
#include <set>

#include "chip.h"
#include "paths.h"

constexpr int CONSTANT_NETS = 2; // the first: 0 and 1

// Costs are in ns. A connection with time to spare pays by the node.
constexpr float NODE_COST = 0.14F, COST_PER_NS = 0.25F;

// What is left to the target is guessed a little too high, which makes the search much quicker.
constexpr float LAST_STEPS_COST = 0.7F, URGENT_LAST_STEPS_COST = 0.3F, HOP_COST = 0.15F,
                COST_PER_BOX = 0.05F, URGENT_COST_PER_BOX = 0.034F;
constexpr int MOST_SEEDS = 24;
constexpr int NEAR_BOXES = 2, STRAY_BOXES = 14;
// Ways to a node whose delays differ by less than this count as one.
constexpr float DETOUR_STEP_NS = 0.025F;
constexpr size_t MOST_WAYS = 400'000;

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

class finder {
  public:
    const chip graph;
    std::vector<node_state> states;
    float sharing_cost = 0;

    explicit finder(const std::string &database) : graph(database), states(graph.nodes()) {
        for (size_t node = 0; node < states.size(); node++)
            if (graph.general[node])
                states[node].exits = graph.boxes[node];
    }

    static float delay(const edge &e, int children = 1) {
        return float(e.ps + e.ps_per_branch * children) / 1000;
    }

    int grow(net &n, const branch &b) {
        n.tree.push_back(b);
        n.tree.back().exits = states[b.node].exits;
        if (b.parent != NONE)
            n.tree.back().fast_ns = n.tree[b.parent].fast_ns + fast_delay(b.edge);
        return states[b.node].branch = int(n.tree.size()) - 1;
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

  private:
    struct candidate {
        float guess, cost;
        int node;
        bool operator<(const candidate &other) const { return guess > other.guess; }
    };

    float fast_delay(int index) const {
        return float(graph.edges[index].fast_ps + graph.edges[index].ps_per_branch) / 1000;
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
        return urgency * URGENT_LAST_STEPS_COST + (1 - urgency) * LAST_STEPS_COST +
               (boxes == 0 ? 0 : HOP_COST + per_box * float(boxes));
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

    // Of the search in progress.
    int search = 0, reach = 0;
    const net *routing = nullptr;
    std::vector<candidate> starts;
    box target;
    float urgency = 0;
    std::priority_queue<candidate> queue;
};
