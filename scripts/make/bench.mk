# `make bench` measures every row; `make bench ROWS="pile arm"` some; `QUICK=1` only shows that they run;
# `ROUNDS=1` runs each program once, at full size.
# Each scripts/bench/NAME.py, NAME.c or NAME.cpp is a row too.

PEERS ?= $(BUILD)/peers
# The program of release 0.2.0, which is built from the history unless this names one.
RELEASE ?= $(BUILD)/release/build/orrery
RELEASE_COMMIT := efd2b6c
BENCH_PROGRAMS := $(patsubst scripts/bench/%,$(BUILD)/bench/%,$(basename $(wildcard scripts/bench/*.c scripts/bench/*.cpp scripts/bench/drivers/*.c)))
BENCH_PEERS := $(BUILD)/bench/peers/stock_bullet $(BUILD)/bench/peers/echo_server

.PHONY: bench bench-programs bench-peers bench-release

bench:
	@scripts/setup bench
	@$(MAKE) --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS)) bench-programs bench-peers bench-release
	@ORRERY_BUILD=$(abspath $(BUILD)) ORRERY_PEERS=$(abspath $(PEERS)) ORRERY_BENCH_QUICK=$(QUICK) \
	    ORRERY_RELEASE=$(abspath $(RELEASE)) ORRERY_BENCH_ROUNDS=$(ROUNDS) \
	    PYTHONPATH=$(abspath scripts/bench) $(PYTHON) -m suite $(ARGS) $(ROWS)

bench-programs: library $(BENCH_PROGRAMS) $(BENCH_PEERS)

bench-peers:
	@if [ -x $(PEERS)/bin/python ]; then :; \
	elif command -v micromamba > /dev/null; then \
	    echo "Installing pybullet, mujoco-python, gymnasium and numpy from conda-forge into $(PEERS)"; \
	    micromamba create --yes --quiet --prefix $(abspath $(PEERS)) --channel conda-forge pybullet mujoco-python gymnasium numpy; \
	else \
	    echo "micromamba is not installed, so PyBullet and MuJoCo are left out"; \
	fi

bench-release:
	@if [ -x $(RELEASE) ]; then :; \
	elif [ $(RELEASE) != $(BUILD)/release/build/orrery ]; then \
	    echo "RELEASE names $(RELEASE), which is not a program"; exit 1; \
	elif git cat-file -e $(RELEASE_COMMIT) 2> /dev/null; then \
	    echo "Building release 0.2.0 in $(BUILD)/release"; \
	    mkdir -p $(BUILD)/release && git archive $(RELEASE_COMMIT) | tar -x -C $(BUILD)/release && \
	    $(MAKE) --no-print-directory -C $(BUILD)/release BUILD=build all; \
	else \
	    echo "This copy lacks the history back to $(RELEASE_COMMIT), so release 0.2.0 is left out"; \
	fi

$(BUILD)/bench/%: $(BUILD)/objects/scripts/bench/%.c.o $(ARCHIVE)
	$(link)

$(BUILD)/bench/%: $(BUILD)/objects/scripts/bench/%.cpp.o $(ARCHIVE)
	$(link)

# These two link nothing of Orrery's, not even its elementary functions.
$(BUILD)/bench/peers/stock_bullet: $(BUILD)/objects/scripts/bench/peers/stock_bullet.cpp.o
	@mkdir -p $(@D)
	$(CXX) $(CXXFLAGS) $(LDFLAGS) -o $@ $^ $(shell pkg-config --libs bullet)

$(BUILD)/bench/peers/echo_server: $(BUILD)/objects/scripts/bench/peers/echo_server.c.o
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(shell pkg-config --libs libmicrohttpd)
