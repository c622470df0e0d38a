# Compiles style sheets, scripts and shaders into the program. See base/embedded.h.

EMBEDDED_FILES := $(sort $(shell find server/web render_offscreen/shaders -type f)) replay/testing/report.css $(sort $(wildcard sim/probes/probe*.json))

$(BUILD)/embedded_files.c: scripts/embed $(EMBEDDED_FILES) scripts/make/embedded.mk
	@mkdir -p $(@D)
	@scripts/embed $(EMBEDDED_FILES) > $@

$(BUILD)/core_embedded_files.c: scripts/embed $(filter-out server/%,$(EMBEDDED_FILES))
	@mkdir -p $(@D)
	@$^ > $@

$(ARCHIVE): $(BUILD)/objects/$(BUILD)/embedded_files.c.o
