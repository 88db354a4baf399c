// Reads a circuit with two ports from a file. Then each number in gives one out, and a clock.
#include <fstream>
#include <iostream>

#include "circuit.h"

int main(int /*argc*/, char **argv) {
    std::ifstream file(argv[1], std::ios::binary);
    std::vector<uint32_t> numbers;
    for (uint32_t number = 0; file.read(reinterpret_cast<char *>(&number), sizeof number);)
        numbers.push_back(number);
    frodo_sim::Circuit circuit(numbers.data());
    for (uint64_t in = 0; std::cin >> std::hex >> in; circuit.clock()) {
        circuit.set(circuit.ports[0], in);
        circuit.settle();
        std::cout << std::hex << circuit.get(circuit.ports[1]) << '\n';
    }
}
