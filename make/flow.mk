SUITES += flow synth
SLOW_SUITES += synth
flow_REQUIREMENTS := flow
synth_REQUIREMENTS := flow synth

.PHONY: route
route: $(VENV) ## Place and route the kernel with nextpnr, with FABRIC and SEED if given
	@$(BIN)/python -m frodo_zynq_flow.route --fabric "$$FABRIC" --seed "$${SEED:-1}"
