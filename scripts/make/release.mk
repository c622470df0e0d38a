# Runs the black-box tests of the last release, from the history, against today's program. See docs/compatibility.md.

RELEASED_TESTS = $(BUILD)/tests-of-$(RELEASE_COMMIT)

.PHONY: test-release

test-release:
	@scripts/setup test
	@$(MAKE) --no-print-directory -j$(JOBS) all
	rm -rf $(RELEASED_TESTS) && mkdir $(RELEASED_TESTS) && git archive $(RELEASE_COMMIT) | tar -x -C $(RELEASED_TESTS)
	cd $(RELEASED_TESTS) && ORRERY_BUILD=$(abspath $(BUILD)) PYTHONPATH=$(abspath tests/release) \
	    $(PYTHON) -m pytest -n $(JOBS) -p known_differences --ignore tests/test_unit.py --ignore tests/test_docs.py $(ARGS)
