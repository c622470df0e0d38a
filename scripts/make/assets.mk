# Cached meshes and hulls are keyed by the code that made them, so the cache cannot give what a fresh import would not.
IMPORTER_SOURCES := $(sort $(wildcard sim/assets/*.[ch] sim/assets/import/*.[ch] sim/assets/import/gltf/* \
                                      sim/assets/loading/* sim/math/*))
IMPORTER_STAMP = $(firstword $(shell cat $(IMPORTER_SOURCES) | cksum))-$(shell pkg-config --modversion assimp tinygltf draco | tr '\n' -)

$(BUILD)/objects/sim/assets/loading/derive.c.o: $(IMPORTER_SOURCES)
$(BUILD)/objects/sim/assets/loading/derive.c.o: C_FLAGS += -DIMPORTER_STAMP='"$(IMPORTER_STAMP)"'

# assimp is loaded at run time, by the name that goes with the headers.
ASSIMP_LIBRARY = $(shell objdump -p $(shell $(CC) -print-file-name=libassimp.so) | sed -n 's/ *SONAME *//p')
$(BUILD)/objects/sim/assets/import/assimp_api.c.o: C_FLAGS += -DASSIMP_LIBRARY='"$(ASSIMP_LIBRARY)"'
