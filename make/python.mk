SUITES += tools kem cli keys install
cli_APT := $(SIMULATION_APT)
CHECK_TESTS += tests/tools tests/kem/test_binding.py tests/keys/test_formats.py
