# make             builds ./perf
# make test        runs the tests, plain and under the sanitizers
# make lint        checks formatting, clang-tidy, warnings and shell scripts
#
# VARIANT=sanitize builds build/sanitize/perf under ASan and UBSan.

VARIANT ?= release
BUILD := build/$(VARIANT)
PKG_CONFIG ?= pkg-config
CFLAGS ?= -O2 -g

PACKAGES := libelf libdw libtraceevent libzstd zlib
WARNINGS := -Wall -Wextra -Wno-unused-parameter -Wshadow -Wstrict-prototypes \
	-Wmissing-prototypes -Wold-style-definition -Wformat=2 -Wundef -Wvla -Wpointer-arith \
	-Wimplicit-fallthrough
SOURCE_FLAGS := -std=gnu17 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -I. $(WARNINGS) \
	$(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --silence-errors --cflags $(PACKAGES)))
LIBS := $(shell $(PKG_CONFIG) --silence-errors --libs $(PACKAGES)) -liberty -lm -pthread

FLAGS_sanitize := -O1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
ALL_CFLAGS = $(SOURCE_FLAGS) $(CPPFLAGS) $(CFLAGS) $(FLAGS_$(VARIANT))
LINK = $(CC) $(CFLAGS) $(FLAGS_$(VARIANT)) $(LDFLAGS) -Wl,--as-needed

find = $(sort $(shell find $(wildcard $(1)) -name '$(2)'))
objects = $(patsubst %.c,$(BUILD)/%.o,$(1))

COMMAND_SOURCES := perf.c $(wildcard builtin-*.c)
LIBRARY_SOURCES := $(call find,util ui arch pmu-events,*.c)
SUPPORT_SOURCES := $(wildcard tests/support/*.c)
UNIT_SOURCES := $(call find,tests/unit,*.c)
TOOL_SOURCES := $(wildcard tests/tools/*.c)
SOURCES := $(COMMAND_SOURCES) $(LIBRARY_SOURCES) $(SUPPORT_SOURCES) $(UNIT_SOURCES) $(TOOL_SOURCES)
TEST_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(UNIT_SOURCES) $(TOOL_SOURCES))

.PHONY: all test bench test-programs format clean
.DELETE_ON_ERROR:

all: $(if $(filter release,$(VARIANT)),perf,$(BUILD)/perf)

perf: build/release/perf
	cp -f $< $@

$(BUILD)/perf: $(call objects,$(COMMAND_SOURCES)) $(BUILD)/libperf.a
	$(LINK) -o $@ $^ $(LIBS)

$(BUILD)/libperf.a: $(call objects,$(LIBRARY_SOURCES))
$(BUILD)/libtest.a: $(call objects,$(SUPPORT_SOURCES))
$(BUILD)/%.a:
	@rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	@echo "  CC  $<"
	@$(CC) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

$(TEST_PROGRAMS): %: %.o $(BUILD)/libtest.a $(BUILD)/libperf.a
	@$(LINK) -o $@ $^ $(LIBS) -lcmocka

test-programs: all $(TEST_PROGRAMS)

test:
	$(MAKE) test-programs
	$(MAKE) VARIANT=sanitize test-programs
	tests/run --variant release --variant sanitize

bench: all
	tests/bench/run

format:
	clang-format -i perf.c $(wildcard builtin-*.c) $(call find,util ui arch pmu-events tests,*.[ch])

clean:
	rm -rf build perf

-include Documentation/manual.mk
-include $(patsubst %.c,$(BUILD)/%.d,$(SOURCES))
