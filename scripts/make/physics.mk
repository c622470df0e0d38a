# Shared libraries look these up in the program first. See sim/math/libm.h.
REPLACED_FUNCTIONS := sinf cosf sincosf tanf asinf acosf atanf atan2f expf logf powf
LIBRARY_LINK += -Wl,--undefined=exact_sin $(REPLACED_FUNCTIONS:%=-Wl,--export-dynamic-symbol=%)

# Called only on a CPU that has AVX2.
ifneq ($(IS_X86_64),)
$(BUILD)/objects/sim/physics/solver/lanes_wide.cpp.o: CXX_FLAGS += -mavx2
$(BUILD)/objects/sim/physics/robot/recursions_wide.cpp.o: CXX_FLAGS += -mavx2
endif
