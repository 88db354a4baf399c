SUITES += bare
bare_APT := $(SIMULATION_APT) gcc-arm-none-eabi libnewlib-arm-none-eabi qemu-system-arm

.PHONY: bare-metal
bare-metal: $(VENV) ## Run the bare-metal example on an emulated Zynq
	@$(BIN)/python -m frodo_zynq_sim.bare $(ARGS)
