SUITES += flow synth bitstream
flow_REQUIREMENTS := flow
synth_REQUIREMENTS := flow synth
bitstream_REQUIREMENTS := flow synth axi overlay
bitstream_APT := $(SIMULATION_APT) iverilog

.PHONY: save-bitstreams vivado-witnesses
vivado-witnesses: $(VENV) ## Hold our timer and the shipped bits to Vivado's bitstreams in FOLDER
	@test -d "$$FOLDER" || { echo "FOLDER must name a folder: see docs/bitstreams.md" >&2; exit 2; }
	$(BIN)/python -m frodo_zynq_flow.witnesses "$$FOLDER" $(ARGS)

save-bitstreams: $(VENV) ## Build the shipped bitstreams again, after any change to their Verilog
	$(BIN)/frodo-zynq bitstream --force --board zybo-z7-10 --output overlay/bitstreams/xc7z010
	$(BIN)/frodo-zynq bitstream --force --board zybo-z7-10 --fabric z7010-kem \
	    --output overlay/bitstreams/xc7z010-kem
	$(BIN)/frodo-zynq bitstream --force --board pynq-z2 --output overlay/bitstreams/xc7z020
