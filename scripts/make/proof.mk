# Sanitizers, fuzzing and the soak. See docs/development.md.

FUZZ_SECONDS ?= 120
FUZZ_TARGETS ?=
CLANG ?= clang
CLANGXX ?= clang++

FUZZ_OBJECTS := $(patsubst %,$(BUILD)/objects/%.o,tests/fuzz/fuzz.c tests/fuzz/guest.c $(wildcard tests/fuzz/*_targets.c))

$(BUILD)/tests/test_fuzz_inputs: $(BUILD)/objects/tests/unit/test_fuzz_inputs.c.o $(FUZZ_OBJECTS) $(ARCHIVE)
	$(link) -lcmocka

$(BUILD)/fuzzer: $(patsubst %,$(BUILD)/objects/tests/fuzz/%.c.o,libfuzzer mutate) $(FUZZ_OBJECTS) $(ARCHIVE)
	$(link) -fsanitize=fuzzer

$(BUILD)/python: $(BUILD)/objects/tests/sanitizers/python.c.o
	$(CXX) $(CXXFLAGS) $(LDFLAGS) -o $@ $^ $(shell pkg-config --libs python3-embed)

# One build serves both the tests and the fuzzer. The one for CI is not optimised, which compiles faster.
SANITIZE := -gline-tables-only -fno-omit-frame-pointer
ADDRESS := -fsanitize=address,undefined -fno-sanitize-recover=undefined
FLAGS_OF_asan := -O1 $(SANITIZE) -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=undefined
# The C++ is nearly all arithmetic, whose comparisons are slow to trace and teach the fuzzer nothing.
CXX_FLAGS_OF_asan := -fno-sanitize-coverage=trace-cmp,stack-depth,indirect-calls
FLAGS_OF_tsan := -O1 $(SANITIZE) -fsanitize=thread
FLAGS_OF_proof := -O0 $(SANITIZE) $(ADDRESS)

# $(call sanitized,KIND,FILES) builds those files in $(BUILD)/KIND.
sanitized = $(MAKE) --no-print-directory -j$(JOBS) BUILD=$(BUILD)/$1 CC='$(CLANG)' CXX='$(CLANGXX)' \
            CFLAGS='$(FLAGS_OF_$1)' CXXFLAGS='$(FLAGS_OF_$1) $(CXX_FLAGS_OF_$1)' WERROR= \
            $(addprefix $(BUILD)/$1/,$2)
# $(call checked_pytest,KIND,PYTHON)
checked_pytest = scripts/sanitized $(BUILD)/$1 $2 -m pytest -n $(JOBS) $(ARGS)

THREADED_UNITS := test_base test_library test_history test_http_server test_jpeg test_physics_restore \
                  test_physics_crowds
THREADED_TESTS := $(patsubst %,tests/test_%.py,serve serve_random serve_recordings time_travel_api \
                  frame_service watch files_api console minimize_sweep long_seeks threads terrain \
                  suite_runner recording python_batch python_world python_capture many_worlds)
PROOF_UNITS := test_fuzz_inputs test_http_server
PROOF_TESTS := tests/test_serve_random.py tests/test_commands.py tests/test_soak.py

unit_cases = $(patsubst %,'tests/test_unit.py::test_unit[%]',$1)

.PHONY: proof-setup test-asan test-tsan fuzz soak test-proof test-marked-long test-long

proof-setup:
	@scripts/setup proof

test-asan: proof-setup
	@+$(call sanitized,asan,orrery python liborrery.so liborrery.a orrery.pc $(UNIT_TESTS:$(BUILD)/%=%))
	ORRERY_HOST_FLAGS='$(ADDRESS)' $(call checked_pytest,asan,$(BUILD)/asan/python)

# TSan ends a child of fork that starts a thread.
test-tsan: proof-setup
	@+$(call sanitized,tsan,orrery python liborrery.so $(THREADED_UNITS:%=tests/%))
	$(call checked_pytest,tsan,$(BUILD)/tsan/python) -k 'not child_of_fork' \
	    $(THREADED_TESTS) $(call unit_cases,$(THREADED_UNITS))

fuzz: proof-setup
	@+$(call sanitized,asan,fuzzer)
	JOBS=$(JOBS) scripts/fuzz $(BUILD)/asan $(FUZZ_SECONDS) $(FUZZ_TARGETS)

soak: proof-setup
	@$(MAKE) --no-print-directory -j$(JOBS) all
	ORRERY_BUILD=$(abspath $(BUILD)) $(PYTHON) -m pytest -m long -s tests/test_soak.py $(ARGS)

# A soak any shorter would end before the recorder's caches are full.
test-proof: proof-setup
	@+$(call sanitized,proof,orrery $(PROOF_UNITS:%=tests/%))
	ORRERY_SOAK_PERCENT=1 $(call checked_pytest,proof,$(PYTHON)) -m '' $(PROOF_TESTS) $(call unit_cases,$(PROOF_UNITS))
	@$(MAKE) --no-print-directory soak ORRERY_SOAK_PERCENT=30 ARGS='-n $(JOBS)'

test-marked-long:
	@scripts/setup long
	npm install --silent --prefix $(BUILD) gltf-validator@2.0.0-dev.3.10
	@$(MAKE) --no-print-directory -j$(JOBS) library $(BUILD)/tests/test_exact_restore
	ORRERY_BUILD=$(abspath $(BUILD)) $(PYTHON) -m pytest -n $(JOBS) -m long $(ARGS)

# One after another, since each uses every core. A part that fails does not stop the rest.
test-long:
	@$(MAKE) --no-print-directory -j1 --keep-going test-marked-long test-asan test-tsan fuzz
