# Compiles style sheets, scripts and shaders into the program. See base/embedded.h.

EMBEDDED_FILES := $(sort $(shell find server/web render_offscreen/shaders -type f)) $(sort $(wildcard sim/probes/probe*.json))

$(BUILD)/embedded_files.c: scripts/embed $(EMBEDDED_FILES)
	@mkdir -p $(@D)
	@scripts/embed $(EMBEDDED_FILES) > $@

$(ARCHIVE): $(BUILD)/objects/$(BUILD)/embedded_files.c.o
