SUITES += kernel

.PHONY: csim
csim: $(VENV) ## Run the kernel's C test bench, with FABRIC and HLS_INCLUDE if given
	@$(BIN)/python -m frodo_zynq_sim.csim "$$FABRIC"

.PHONY: vivado-dma
vivado-dma: $(VENV) ## Run AMD's own DMA, from the bitstreams in FOLDER, against our model and driver
	@test -d "$$FOLDER" || { echo "FOLDER must name a folder: see docs/verification.md" >&2; exit 2; }
	@$(INSTALL) --requirements test flow
	VIVADO_FOLDER="$$FOLDER" $(BIN)/pytest tests/vivado_dma tests/kernel/test_dma_model.py \
	    tests/library/test_echo.py $(ARGS)
