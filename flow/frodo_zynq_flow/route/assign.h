// Gives each of some points a target of its own, with the least sum of squared distances. There
// must be enough targets.
#pragma once

#include <numeric>

#include "design.h"

// By the Hungarian method.
inline std::vector<point> assign(const std::vector<point> &points,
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
    std::vector<point> chosen(points.size());
    for (int t = 0; t < start; t++)
        if (holder[t] != NONE)
            chosen[holder[t]] = targets[t];
    return chosen;
}

// By Sinkhorn's method, which shares a point among the targets within about `blur` of its best.
// Returns the middle of each point's shares. The targets' prices carry over from call to call.
inline std::vector<point> assign_roughly(const std::vector<point> &points,
                                         const std::vector<point> &targets, float blur,
                                         std::vector<double> &prices) {
    constexpr int ROUNDS = 6;
    constexpr double LEAST_TAKEN = 0.01;
    const double warmth = 2 * blur * blur;
    prices.resize(targets.size());
    std::vector<std::vector<double>> shares(points.size());
    for (size_t p = 0; p < points.size(); p++) {
        for (size_t t = 0; t < targets.size(); t++) {
            const point gap = points[p] - targets[t];
            shares[p].push_back(gap.x * gap.x + gap.y * gap.y + prices[t]);
        }
        const double least = *std::min_element(shares[p].begin(), shares[p].end());
        for (double &share : shares[p])
            share = std::exp(std::max((least - share) / warmth, -100.0));
    }
    std::vector<double> scales(targets.size(), 1);
    for (int round = 0; round < ROUNDS; round++) {
        std::vector<double> taken(targets.size(), LEAST_TAKEN);
        for (std::vector<double> &row : shares) {
            const double all = std::inner_product(row.begin(), row.end(), scales.begin(), 0.0);
            for (size_t t = 0; t < targets.size(); t++)
                taken[t] += row[t] *= scales[t] / all;
        }
        for (size_t t = 0; t < targets.size(); t++) {
            const double rise =
                std::max(warmth * std::log(taken[t] / (1 + LEAST_TAKEN)), -prices[t]);
            prices[t] += rise, scales[t] = std::exp(-rise / warmth);
        }
    }
    std::vector<point> middles(points.size());
    for (size_t p = 0; p < points.size(); p++)
        for (size_t t = 0; t < targets.size(); t++)
            middles[p] += targets[t] * float(shares[p][t]);
    return middles;
}
