// The timing that steers the placer and the router.
#pragma once

#include <algorithm>
#include <iostream>
#include <vector>

constexpr int NONE = -1;

template <typename T>
T next() {
    T value{};
    std::cin >> value;
    return value;
}

struct connection {
    int from, to; // cells
    bool ends_path;
    float cells_ns, wire_ns = 0;
    float share = 0; // of the longest path, that the longest through here takes
};

class paths {
  public:
    std::vector<connection> connections; // in the order in which signals travel
    std::vector<float> before;           // when each cell's latest input comes
    float longest = 0;

    // Reads each cell's earliest time, and then the connections.
    void read() {
        earliest.resize(next<size_t>());
        for (float &ns : earliest)
            std::cin >> ns;
        connections.resize(next<size_t>());
        for (connection &c : connections)
            std::cin >> c.from >> c.to >> c.ends_path >> c.cells_ns;
    }

    // Sets each share from the wires' delays. Returns the longest path's delay.
    float analyse() {
        std::vector<float> after(earliest.size());
        before = earliest;
        const auto onward = [&](const connection &c) {
            return c.cells_ns + c.wire_ns + (c.ends_path ? 0 : after[c.to]);
        };
        for (const connection &c : connections)
            if (!c.ends_path)
                before[c.to] = std::max(before[c.to], before[c.from] + c.cells_ns + c.wire_ns);
        longest = 0;
        for (auto c = connections.rbegin(); c != connections.rend(); ++c) {
            after[c->from] = std::max(after[c->from], onward(*c));
            longest = std::max(longest, before[c->from] + onward(*c));
        }
        for (connection &c : connections)
            c.share = (before[c.from] + onward(c)) / longest;
        return longest;
    }

  private:
    std::vector<float> earliest;
};
