SUITES += tls
tls_APT := curl nginx-light openssl

.PHONY: meter meter-bench

meter: $(VENV) ## Send a smart meter's readings over TLS, with its KEM on the simulated fabric
	@$(BIN)/python -m frodo_zynq_sim.meter.demo $(ARGS)

meter-bench: $(VENV) ## Measure the meter server's handshakes per second
	@$(BIN)/python -m frodo_zynq_sim.meter.load $(ARGS)
