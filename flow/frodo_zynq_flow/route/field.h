// The push that evens out the demand for one resource. Demand and supply are opposite electric
// charges, as in Lu and others' ePlace, and Poisson's equation is solved by cosine transforms.
#pragma once

#include <array>

#include "design.h"

class field {
  public:
    static constexpr float BIN_STEPS = 2;

    explicit field(point size)
        : width(int(size.x / BIN_STEPS) + 2), height(int(size.y / BIN_STEPS) + 2),
          across(cosines(width)), down(cosines(height)), supply(size_t(width) * height),
          demand(supply.size()), pushes(supply.size()) {}

    void add_supply(point at, float amount) { deposit(supply, at, amount); }
    void add_demand(point at, float amount) { deposit(demand, at, amount); }
    void clear_demand() { std::fill(demand.begin(), demand.end(), 0.0F); }

    void solve() {
        std::vector<float> charge(supply.size());
        for (size_t bin = 0; bin < charge.size(); bin++)
            charge[bin] = demand[bin] - supply[bin];
        std::vector<float> waves = transformed(transformed(charge, down, false), across, false);
        for (int y = 0; y < height; y++)
            for (int x = 0; x < width; x++)
                waves[y * width + x] *=
                    x + y == 0 ? 0 : 1 / (curvature(x, width) + curvature(y, height));
        const std::vector<float> level = transformed(transformed(waves, down, true), across, true);
        const auto at = [&](int x, int y) {
            return level[std::clamp(y, 0, height - 1) * width + std::clamp(x, 0, width - 1)];
        };
        for (int y = 0; y < height; y++)
            for (int x = 0; x < width; x++)
                pushes[y * width + x] =
                    point{at(x - 1, y) - at(x + 1, y), at(x, y - 1) - at(x, y + 1)} *
                    (BIN_STEPS / 2);
    }

    // About how far something there would have to go, and the demand around it against a full bin.
    std::pair<point, float> read(point at) const {
        std::pair<point, float> sum;
        for (const auto &[bin, share] : corners(at))
            sum.first += pushes[bin] * share, sum.second += demand[bin] * share;
        return sum;
    }

  private:
    // A tile has two slices.
    static constexpr float FULL_BIN = 2 * POSITIONS * BIN_STEPS * BIN_STEPS / STEPS_PER_COLUMN;
    using matrix = std::vector<std::vector<float>>;

    static matrix cosines(int size) {
        matrix waves(size, std::vector<float>(size));
        for (int wave = 0; wave < size; wave++)
            for (int at = 0; at < size; at++)
                waves[wave][at] = float(std::sqrt((wave == 0 ? 1.0 : 2.0) / size) *
                                        std::cos(M_PI * wave * (at + 0.5) / size));
        return waves;
    }

    static float curvature(int wave, int size) {
        const float turn = float(M_PI) * float(wave) / float(size);
        return turn * turn;
    }

    // Transforms each column of a grid, and returns those as rows.
    static std::vector<float> transformed(const std::vector<float> &grid, const matrix &waves,
                                          bool back) {
        const size_t rows = waves.size(), columns = grid.size() / rows;
        std::vector<float> result(grid.size()), line(columns);
        for (size_t to = 0; to < rows; to++) {
            std::fill(line.begin(), line.end(), 0.0F);
            for (size_t from = 0; from < rows; from++) {
                const float factor = back ? waves[from][to] : waves[to][from];
                for (size_t column = 0; column < columns; column++)
                    line[column] += factor * grid[from * columns + column];
            }
            for (size_t column = 0; column < columns; column++)
                result[column * rows + to] = line[column];
        }
        return result;
    }

    std::array<std::pair<int, float>, 4> corners(point at) const {
        const point in_bins = at * (1 / BIN_STEPS);
        const int x = int(in_bins.x), y = int(in_bins.y), bin = y * width + x;
        const float right = in_bins.x - float(x), low = in_bins.y - float(y);
        return {{{bin, (1 - right) * (1 - low)},
                 {bin + 1, right * (1 - low)},
                 {bin + width, (1 - right) * low},
                 {bin + width + 1, right * low}}};
    }

    void deposit(std::vector<float> &grid, point at, float amount) const {
        for (const auto &[bin, share] : corners(at))
            grid[bin] += share * amount * (1 / FULL_BIN);
    }

    int width, height;
    matrix across, down;
    std::vector<float> supply, demand;
    std::vector<point> pushes;
};
