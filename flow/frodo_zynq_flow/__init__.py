"""The compiler: from the kernels' C++ to Verilog, a netlist and a routed design."""
