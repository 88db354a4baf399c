// Gives each of some points a target of its own, with the least sum of squared distances, by the
// Hungarian method. There must be enough targets.
#pragma once

#include "design.h"

inline std::vector<int> assign(const std::vector<point> &points,
                               const std::vector<point> &targets) {
    const int start = int(targets.size()); // a target more, which holds the point being added
    std::vector<int> holder(start + 1, NONE), came_from(start + 1);
    std::vector<double> offers(points.size()), prices(start + 1);
    for (int added = 0; added < int(points.size()); added++) {
        std::vector<double> costs(start, INFINITY);
        std::vector<char> reached(start + 1);
        int at = start;
        for (holder[start] = added; holder[at] != NONE;) {
            reached[at] = 1;
            int nearest = NONE;
            for (int t = 0; t < start; t++) {
                if (reached[t] != 0)
                    continue;
                const point gap = points[holder[at]] - targets[t];
                const double cost = gap.x * gap.x + gap.y * gap.y - offers[holder[at]] - prices[t];
                if (cost < costs[t])
                    costs[t] = cost, came_from[t] = at;
                if (nearest == NONE || costs[t] < costs[nearest])
                    nearest = t;
            }
            const double rise = costs[nearest];
            for (int t = 0; t <= start; t++)
                if (reached[t] != 0)
                    offers[holder[t]] += rise, prices[t] -= rise;
                else
                    costs[t] -= rise;
            at = nearest;
        }
        for (; at != start; at = came_from[at])
            holder[at] = holder[came_from[at]];
    }
    std::vector<int> chosen(points.size());
    for (int t = 0; t < start; t++)
        if (holder[t] != NONE)
            chosen[holder[t]] = t;
    return chosen;
}
