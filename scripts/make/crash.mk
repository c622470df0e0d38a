# Crash reports name functions and lines through libbacktrace. It comes with GCC, among its private headers.
$(BUILD)/objects/base/crash.c.o print-c-flags: C_FLAGS += -idirafter $(shell gcc -print-file-name=include)
LIBRARY_LINK += -lbacktrace -Wl,--build-id
