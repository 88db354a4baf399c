// Places units on a 7-series grid: spreads them, puts each into a site, and anneals. slices.py
// writes the problem to standard input, and reads each unit's site and urgency from standard
// output.
#include <cstdlib>

#include "anneal.h"
#include "spread.h"

namespace {

// The fuller the part, the further a flip-flop must go to join others of its control set.
constexpr float OPENING_STEPS[] = {1.5F, 4, 12, 1000};

bool has_enough_sites(const design &d) {
    for (const int kind : {BLOCK_RAM, DSP}) {
        const auto is_of_kind = [&](const unit &u) { return u.kind == kind; };
        if (std::count_if(d.units.begin(), d.units.end(), is_of_kind) >
            int(d.sites_of[kind].size()))
            return false;
    }
    return true;
}

bool place(design &d, dice &random) {
    urgency urgent(d);
    spreader global(d, urgent, random);
    global.spread();
    for (const float opening_steps : OPENING_STEPS) {
        floor_plan plan(d);
        if (!plan.fill(global.places, opening_steps))
            continue;
        annealer(d, plan, urgent, random).anneal();
        for (int id = 0; id < d.count(); id++)
            std::cout << plan.site_of[id] << ' ' << urgent.leaving[id] << '\n';
        return true;
    }
    return false;
}

} // namespace

int main() {
    std::ios::sync_with_stdio(false);
    dice random(next<unsigned>());
    design d;
    if (has_enough_sites(d) && place(d, random))
        return EXIT_SUCCESS;
    std::cerr << "The design does not fit the part.\n";
    return EXIT_FAILURE;
}
