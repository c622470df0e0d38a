# `make bench` measures every row; `make bench ROWS="pile arm"` some; `QUICK=1` only shows that they run.
# Each scripts/bench/NAME.py, NAME.c or NAME.cpp is a row too.

PEERS ?= $(BUILD)/peers
BENCH_PROGRAMS := $(patsubst scripts/bench/%,$(BUILD)/bench/%,$(basename $(wildcard scripts/bench/*.c scripts/bench/*.cpp)))
BENCH_PEERS := $(BUILD)/bench/peers/stock_bullet $(BUILD)/bench/peers/echo_server

.PHONY: bench bench-programs bench-peers

bench:
	@scripts/setup bench
	@$(MAKE) --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS)) bench-programs bench-peers
	@ORRERY_BUILD=$(abspath $(BUILD)) ORRERY_PEERS=$(abspath $(PEERS)) ORRERY_BENCH_QUICK=$(QUICK) \
	    PYTHONPATH=$(abspath scripts/bench) $(PYTHON) -m suite $(ARGS) $(ROWS)

bench-programs: all $(BENCH_PROGRAMS) $(BENCH_PEERS)

bench-peers:
	@if [ -x $(PEERS)/bin/python ]; then :; \
	elif command -v micromamba > /dev/null; then \
	    echo "Installing pybullet, mujoco-python and numpy from conda-forge into $(PEERS)"; \
	    micromamba create --yes --quiet --prefix $(abspath $(PEERS)) --channel conda-forge pybullet mujoco-python numpy; \
	else \
	    echo "micromamba is not installed, so PyBullet and MuJoCo are left out"; \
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
