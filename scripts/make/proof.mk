# Sanitizers, fuzzing and the soak. See docs/development.md.

FUZZ_SECONDS ?= 120
FUZZ_TARGETS ?=
CLANG ?= clang
CLANGXX ?= clang++

FUZZ_OBJECTS := $(patsubst %,$(BUILD)/objects/%.o,tests/fuzz/fuzz.c $(wildcard tests/fuzz/*_targets.c))

$(BUILD)/tests/test_fuzz_inputs: $(BUILD)/objects/tests/unit/test_fuzz_inputs.c.o $(FUZZ_OBJECTS) $(ARCHIVE)
	$(link) -lcmocka

$(BUILD)/fuzzer: $(patsubst %,$(BUILD)/objects/tests/fuzz/%.c.o,libfuzzer mutate) $(FUZZ_OBJECTS) $(ARCHIVE)
	$(link) -fsanitize=fuzzer

# One build serves both the tests and the fuzzer. The one for CI is not optimised, which compiles faster.
SANITIZE := -gline-tables-only -fno-omit-frame-pointer
ADDRESS := -fsanitize=address,undefined -fno-sanitize-recover=undefined
FLAGS_OF_asan := -O1 $(SANITIZE) -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=undefined
FLAGS_OF_tsan := -O1 $(SANITIZE) -fsanitize=thread
FLAGS_OF_proof := -O0 $(SANITIZE) $(ADDRESS)

# $(call sanitized,KIND,FILES) builds those files in $(BUILD)/KIND.
sanitized = $(MAKE) --no-print-directory -j$(JOBS) BUILD=$(BUILD)/$1 CC='$(CLANG)' CXX='$(CLANGXX)' \
            CFLAGS='$(FLAGS_OF_$1)' WERROR= $(addprefix $(BUILD)/$1/,$2)
checked_pytest = scripts/sanitized $(BUILD)/$1 $(PYTHON) -m pytest -n $(JOBS) $(ARGS)

THREADED_UNITS := test_base test_library test_history test_http_server test_jpeg test_physics_restore
THREADED_TESTS := $(patsubst %,tests/test_%.py,serve serve_random serve_recordings time_travel_api \
                  frame_service watch files_api console minimize_sweep long_seeks threads terrain \
                  suite_runner recording)
PROOF_UNITS := test_fuzz_inputs test_http_server
PROOF_TESTS := tests/test_serve_random.py tests/test_commands.py tests/test_soak.py

unit_cases = $(patsubst %,'tests/test_unit.py::test_unit[%]',$1)

.PHONY: proof-setup test-asan test-tsan fuzz soak test-proof test-long

proof-setup:
	@scripts/setup proof

test-asan: proof-setup
	@+$(call sanitized,asan,orrery liborrery.so liborrery.a $(UNIT_TESTS:$(BUILD)/%=%))
	$(call checked_pytest,asan)

test-tsan: proof-setup
	@+$(call sanitized,tsan,orrery $(THREADED_UNITS:%=tests/%))
	$(call checked_pytest,tsan) $(THREADED_TESTS) $(call unit_cases,$(THREADED_UNITS))

fuzz: proof-setup
	@+$(call sanitized,asan,fuzzer)
	scripts/fuzz $(BUILD)/asan $(FUZZ_SECONDS) $(FUZZ_TARGETS)

soak: proof-setup
	@$(MAKE) --no-print-directory -j$(JOBS) all
	ORRERY_BUILD=$(abspath $(BUILD)) $(PYTHON) -m pytest -m long -s tests/test_soak.py $(ARGS)

# A soak any shorter would end before the recorder's caches are full.
test-proof: proof-setup
	@+$(call sanitized,proof,orrery $(PROOF_UNITS:%=tests/%))
	ORRERY_SOAK_PERCENT=1 $(call checked_pytest,proof) -m '' $(PROOF_TESTS) $(call unit_cases,$(PROOF_UNITS))
	@$(MAKE) --no-print-directory soak ORRERY_SOAK_PERCENT=30 ARGS='-n $(JOBS)'

# One after another, since each uses every core.
test-long:
	@scripts/setup long
	npm install --silent --prefix $(BUILD) gltf-validator@2.0.0-dev.3.10
	@$(MAKE) --no-print-directory -j$(JOBS) library $(BUILD)/tests/test_exact_restore
	ORRERY_SEEDS=10 $(BUILD)/tests/test_exact_restore
	ORRERY_BUILD=$(abspath $(BUILD)) $(PYTHON) -m pytest -m long
	@$(MAKE) --no-print-directory test-asan
	@$(MAKE) --no-print-directory test-tsan
	@$(MAKE) --no-print-directory fuzz
