#include "rtl_kernel.h"

namespace frodo_sim {

// Several times the longest wipe, which is the only work that moves no stream.
constexpr uint64_t PATIENCE = 1 << 16;

std::unique_ptr<Kernel> make_kernel(const Options &options) {
    return std::make_unique<RtlKernel>(options, PATIENCE);
}

bool cycle_accurate() {
    return true;
}

} // namespace frodo_sim
