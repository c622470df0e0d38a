# `make library` builds liborrery, shared and static, from the program's own objects. See docs/library.md.

# Raise it only with a change that breaks programs linked against an earlier release.
SONAME := liborrery.so.0
LIBRARY_OBJECTS := $(filter $(BUILD)/objects/library/%,$(OBJECTS))
# The program hands its elementary functions to the libraries that it loads. A guest must not.
GUEST_LINK = $(filter-out -Wl$(comma)--export-dynamic-symbol=%,$(LIBRARY_LINK))
comma := ,
STATIC_LINK = $(filter-out -lbacktrace -Wl%,$(LIBRARY_LINK)) -lstdc++

.PHONY: library

library: all $(BUILD)/liborrery.so $(BUILD)/liborrery.a $(BUILD)/orrery.pc

# It has threads and fork handlers, so it stays loaded.
$(BUILD)/$(SONAME): $(LIBRARY_OBJECTS) $(ARCHIVE) library/exports.map
	@echo "LD  $@"
	@$(CXX) $(CXXFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(SONAME),-z,nodelete,--version-script=library/exports.map \
	    -o $@ $(LIBRARY_OBJECTS) $(ARCHIVE) $(GUEST_LINK) $(if $(findstring sanitize,$(CFLAGS)),,-Wl$(comma)--no-undefined)

$(BUILD)/liborrery.so: $(BUILD)/$(SONAME)
	@ln -sf $(SONAME) $@

# One object, in which every other name is local, so that none can meet a name of the host's. C++'s "unique"
# names can only become local by way of weak.
$(BUILD)/liborrery.a: $(LIBRARY_OBJECTS) $(ARCHIVE)
	@echo "AR  $@"
	@$(CC) -r -nostdlib -Wl,--force-group-allocation,--undefined=exact_sin -o $(BUILD)/orrery.o $^ -lbacktrace
	@(echo none; nm $(BUILD)/orrery.o | sed -n 's/.* u //p') > $(BUILD)/unique_symbols.txt
	@objcopy --weaken-symbols=$(BUILD)/unique_symbols.txt $(BUILD)/orrery.o
	@objcopy --wildcard --keep-global-symbol='orrery_*' $(BUILD)/orrery.o
	@rm -f $@ && $(AR) qcs $@ $(BUILD)/orrery.o && rm $(BUILD)/orrery.o

# For use without installing: PKG_CONFIG_PATH=build.
$(BUILD)/orrery.pc: scripts/package/pkg_config.sh base/version.h Makefile
	@STATIC_LINK='$(STATIC_LINK)' $< '$(abspath library)' '$(abspath $(BUILD))' > $@
