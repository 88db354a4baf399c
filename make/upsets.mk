SUITES += upsets
upsets_APT := $(SIMULATION_APT)
upsets_REQUIREMENTS := flow

.PHONY: upsets
upsets: $(VENV) ## Flip bits in running jobs on the RTL; ARGS="--seed N --runs N --fabric F"
	@$(INSTALL) --apt $(upsets_APT) --requirements test $(upsets_REQUIREMENTS)
	@$(BIN)/python -m tests.upsets $(ARGS)
