#include <cstdio>
#include <exception>

#include "simulation.h"

using namespace frodo_sim;

fz_sim *fz_sim_open(const fz_sim_memory *memory, const char *options, char *error,
                    size_t error_size) {
    try {
        const Options parsed = parse_options(options != nullptr ? options : "");
        std::unique_ptr<fz_sim> sim = make_simulation(*memory, parsed);
        for (const Fault &fault : parsed.faults)
            sim->inject(fault);
        return sim.release();
    } catch (const std::exception &exception) {
        (void)std::snprintf(error, error_size, "%s", exception.what());
        return nullptr;
    }
}

void fz_sim_close(fz_sim *sim) {
    delete sim;
}

uint32_t fz_sim_read(fz_sim *sim, uint32_t offset) {
    return sim->read(offset);
}

void fz_sim_write(fz_sim *sim, uint32_t offset, uint32_t value) {
    sim->write(offset, value);
}

uint64_t fz_sim_run(fz_sim *sim, uint64_t cycles) {
    return sim->run(cycles);
}

unsigned fz_sim_interrupts(const fz_sim *sim) {
    return sim->interrupts();
}

int fz_sim_inject(fz_sim *sim, const char *fault) {
    try {
        sim->inject(parse_fault(fault));
        return 0;
    } catch (const std::exception &) {
        return -1;
    }
}

uint64_t fz_sim_count(const fz_sim *sim, fz_sim_counter which) {
    return sim->count(which);
}
