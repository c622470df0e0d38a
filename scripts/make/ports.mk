# Each of these compares another build, or another processor, with $(BUILD)/orrery. See docs/determinism.md.

PORT_FLAGS := -O2
SYSROOT := $(abspath $(BUILD)/arm64/sysroot)
ARM64 := aarch64-linux-gnu
ARM64_PACKAGES = $(filter lib%,$(shell scripts/setup --list))
ARM64_PKG_CONFIG := PKG_CONFIG_SYSROOT_DIR=$(SYSROOT) PKG_CONFIG_SYSTEM_INCLUDE_PATH=$(SYSROOT)/usr/include \
                    PKG_CONFIG_LIBDIR=$(SYSROOT)/usr/lib/$(ARM64)/pkgconfig:$(SYSROOT)/usr/share/pkgconfig

# $(call compare_with,PROGRAM,EMULATOR,COMPILER): the last two are only for a program that is emulated.
compare_with = ORRERY_BUILD=$(abspath $(BUILD)) ORRERY_PORT=$(abspath $1) ORRERY_EMULATOR='$2' ORRERY_PORT_CC='$3' \
               $(PYTHON) -m pytest -n $(JOBS) -m ports tests/ports $(ARGS)

.PHONY: test-ports test-arm64 test-clang test-without-avx2 ports-reference

# One after another, since each uses every core.
test-ports:
	@$(MAKE) --no-print-directory test-without-avx2
	@$(MAKE) --no-print-directory test-clang
	@$(MAKE) --no-print-directory test-arm64

ports-reference:
	@scripts/setup ports
	@$(MAKE) --no-print-directory -j$(JOBS) all

$(SYSROOT): | ports-reference
	@echo "Fetching Debian's arm64 libraries into $@"
	@scripts/fetch_debian $@ arm64 $(ARM64_PACKAGES)

test-arm64: ports-reference $(SYSROOT)
	@$(ARM64_PKG_CONFIG) $(MAKE) --no-print-directory -j$(JOBS) BUILD=$(BUILD)/arm64 CFLAGS=$(PORT_FLAGS) CXXFLAGS=$(PORT_FLAGS) \
	    CC='$(ARM64)-gcc --sysroot=$(SYSROOT)' CXX='$(ARM64)-g++ --sysroot=$(SYSROOT)' AR=$(ARM64)-ar all
	$(call compare_with,$(BUILD)/arm64/orrery,qemu-aarch64 -L $(SYSROOT) -cpu cortex-a72,$(ARM64)-gcc)

test-clang: ports-reference
	@$(MAKE) --no-print-directory -j$(JOBS) BUILD=$(BUILD)/clang CFLAGS=$(PORT_FLAGS) CXXFLAGS=$(PORT_FLAGS) \
	    CC='$(CLANG)' CXX='$(CLANGXX)' WERROR= all
	$(call compare_with,$(BUILD)/clang/orrery)

test-without-avx2: ports-reference
	$(call compare_with,$(BUILD)/orrery,qemu-x86_64 -cpu Nehalem,$(CC))
