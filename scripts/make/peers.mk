# Checks the MJCF reader, the robots' dynamics and captures against the peers, in the environment that bench.mk makes.

.PHONY: test-peers

test-peers:
	@scripts/setup test
	@$(MAKE) --no-print-directory -j$(JOBS) library bench-peers
	ORRERY_BUILD=$(abspath $(BUILD)) ORRERY_PEERS=$(abspath $(PEERS)) $(PYTHON) -m pytest -m peers tests/peers $(ARGS)
