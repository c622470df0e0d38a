# `make` builds build/orrery, and `make library` liborrery too. `make run` and `make test` install what is missing first.

BUILD ?= build
PYTHON ?= /usr/bin/python3
CFLAGS ?= -O2 -g
CXXFLAGS ?= $(CFLAGS)
JOBS ?= $(shell nproc)

LIBRARIES := bullet libmicrohttpd sqlite3 jansson libxxhash libzstd spng libdeflate libturbojpeg \
             expat freetype2 libwebp stb tinygltf draco minizip
# assimp, OSMesa and EGL are not linked: they are loaded when first needed.
LIBRARY_FLAGS := $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(LIBRARIES) assimp 2>/dev/null))
LIBRARY_LINK := $(shell pkg-config --libs $(LIBRARIES) 2>/dev/null) -lmeshoptimizer -lunistring -lm -ldl -pthread

IS_X86_64 := $(findstring x86_64,$(shell $(CXX) -dumpmachine 2>/dev/null))
# Contraction to fused multiply-add, or a `char` with no sign, would make results depend on the compiler and the CPU.
ARITHMETIC_FLAGS := -ffp-contract=off -fno-math-errno $(if $(IS_X86_64),,-fsigned-char)
# The objects are position-independent, so that the program and a shared library can be linked from the same ones.
COMMON_FLAGS := -I. -D_GNU_SOURCE -pthread $(ARITHMETIC_FLAGS) -fPIC -fno-semantic-interposition \
                -Wall -Wextra -Wshadow -Wno-missing-field-initializers $(if $(IS_X86_64),,-Wno-psabi) \
                $(if $(WERROR),-Werror) $(LIBRARY_FLAGS)
C_FLAGS := -std=c17 -Wmissing-prototypes $(COMMON_FLAGS)
CXX_FLAGS := -std=c++17 $(COMMON_FLAGS)

SOURCES := $(sort $(shell find base sim files render_offscreen replay http server library -name '*.c' -o -name '*.cpp'))
OBJECTS := $(SOURCES:%=$(BUILD)/objects/%.o)
MAIN_OBJECT := $(BUILD)/objects/server/cli/main.c.o
ARCHIVE := $(BUILD)/internal.a

UNIT_SOURCES := $(sort $(wildcard tests/unit/test_*.c))
UNIT_SUPPORT := $(patsubst %,$(BUILD)/objects/%.o,$(wildcard tests/unit/support/*.c))
UNIT_TESTS := $(UNIT_SOURCES:tests/unit/%.c=$(BUILD)/tests/%)

link = @mkdir -p $(@D) && echo "LD  $@" && $(CXX) $(CXXFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARY_LINK)

.PHONY: all setup run test unit-tests lint format clean missing-libraries print-c-flags print-cxx-flags
.SECONDARY:
.DELETE_ON_ERROR:

all: $(BUILD)/orrery

setup:
	@scripts/setup

# These two start make again, because pkg-config only answers once the set-up has run.
run: setup
	@$(MAKE) --no-print-directory -j$(JOBS) all
	$(BUILD)/orrery serve examples/demo.json $(ARGS)

test:
	@scripts/setup test
	@$(MAKE) --no-print-directory -j$(JOBS) all library unit-tests
	ORRERY_BUILD=$(abspath $(BUILD)) $(PYTHON) -m pytest -n $(JOBS) $(ARGS)

unit-tests: $(UNIT_TESTS)

lint:
	@scripts/setup lint
	scripts/lint

format:
	git ls-files '*.c' '*.h' '*.cpp' '*.hpp' | xargs clang-format -i

clean:
	rm -rf $(BUILD)

print-c-flags:
	@echo $(C_FLAGS)

print-cxx-flags:
	@echo $(CXX_FLAGS)

# pkg-config gives no flags at all if it lacks one library, and the compiler would then blame another.
$(OBJECTS): | $(if $(LIBRARY_FLAGS),,missing-libraries)

missing-libraries:
	@for name in $(LIBRARIES) assimp; do \
	    pkg-config --exists $$name 2>/dev/null || echo "pkg-config does not find the library $$name." >&2; \
	done
	@echo "On Debian, \`make setup\` installs what is missing. See docs/install.md for other systems." >&2; exit 1

$(BUILD)/orrery: $(MAIN_OBJECT) $(ARCHIVE)
	$(link)

$(BUILD)/tests/%: $(BUILD)/objects/tests/unit/%.c.o $(UNIT_SUPPORT) $(ARCHIVE)
	$(link) -lcmocka

$(ARCHIVE): $(filter-out $(MAIN_OBJECT),$(OBJECTS))
	@rm -f $@
	@$(AR) qcsT $@ $^

$(BUILD)/objects/%.c.o: %.c
	@mkdir -p $(@D)
	@echo "CC  $<"
	@$(CC) $(C_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/objects/%.cpp.o: %.cpp
	@mkdir -p $(@D)
	@echo "CXX $<"
	@$(CXX) $(CXX_FLAGS) $(CPPFLAGS) $(CXXFLAGS) -MMD -MP -c -o $@ $<

include $(wildcard scripts/make/*.mk)
-include $(shell find $(BUILD)/objects -name '*.d' 2>/dev/null)
