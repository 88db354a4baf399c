// SPDX-License-Identifier: Apache-2.0
// What XRT leaves to its caller: a read from a fabric that is empty, stopped or cut off never
// returns, and takes the whole system with it.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>

#include "frodozynq_port.h"

struct Failure : std::runtime_error {
    Failure(fz_status code, const std::string &message) : runtime_error(message), status(code) {}
    fz_status status;
};

void require_programmed_fabric(const std::string &state_file);

// Runs FCLK0 at `mhz`, or else as it was set but no faster than every default build allows.
// Returns its rate in Hz. `root` holds dev/mem and the device tree.
uint32_t start_clock(const std::string &root, std::optional<double> mhz);
