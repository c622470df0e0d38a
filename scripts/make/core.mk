# The core stands without the server. This test links every one of its objects, used or not, with nothing
# from server/ or http/ and without libmicrohttpd, so a call that leads there fails to link.
CORE_OBJECTS := $(filter-out $(BUILD)/objects/server/% $(BUILD)/objects/http/% $(BUILD)/objects/library/%,$(OBJECTS)) \
                $(BUILD)/objects/$(BUILD)/core_embedded_files.c.o

$(BUILD)/tests/test_core_alone: $(BUILD)/objects/tests/unit/test_core_alone.c.o $(CORE_OBJECTS)
	$(filter-out -lmicrohttpd,$(link)) -lcmocka
