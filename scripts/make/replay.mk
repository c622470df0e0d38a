.PHONY: test-slurm baselines

# The cluster lives in namespaces of its own, whose only network is loopback. Its daemons need root.
test-slurm:
	@scripts/setup slurm
	@$(MAKE) --no-print-directory -j$(JOBS) all
	$(if $(filter 0,$(shell id -u)),,sudo) unshare --net --uts --pid --fork --kill-child --mount-proc \
	    env ORRERY_BUILD=$(abspath $(BUILD)) $(PYTHON) -B -m pytest -p no:cacheprovider tests/slurm/check_slurm.py $(ARGS)

baselines: all
	$(BUILD)/orrery test examples --update
