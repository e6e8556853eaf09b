#include "util/symbol/source.h"

#include "tests/unit/symbol/files.h"

#define TEXT 0xffffffff81000000ULL
#define MODULE 0xffffffffc0200000ULL

static const char program[] =
	"volatile int sink;\n"
	"static inline __attribute__((always_inline)) void inner(void) { sink = 1; }\n"
	"void _text(void) { sink = 2; }\n"
	"__attribute__((section(\".text.later\"))) void outer(void) { inner(); }\n";

static void compile(const char *flags)
{
	AUTO_FREE char *command = xasprintf("cc -O1 -g -nostdlib program.c %s", flags);

	write_text("program.c", program);
	/* NOLINTNEXTLINE(cert-env33-c) */
	assert_int_equal(system(command), 0);
}

static void assert_inner_is_in_outer(struct object *object, u64 start)
{
	AUTO_VECTOR source_frames frames = { 0 };

	assert_int_equal(object_find_line(object, start).number, 3);
	for (u64 position = start; position < start + 256 && frames.count < 2; position++)
		object_find_frames(object, position, SOURCE_INLINES | SOURCE_LINES, &frames);
	assert_int_equal(frames.count, 2);
	assert_string_equal(frames.items[0].function->name, "inner");
	assert_int_equal(frames.items[0].line.number, 2);
	assert_string_equal(frames.items[1].function->name, "outer");
	assert_int_equal(frames.items[1].line.number, 4);
	assert_true(text_ends_with(frames.items[1].line.file, "/program.c"));
}

static void a_kernel_has_its_lines_wherever_it_was_loaded(void **state)
{
	compile("-static -Wl,-e,_text -o vmlinux");
	OBJECT_SET(set, .vmlinux = "vmlinux");
	struct kernel_identity kernel = { .reference_symbol = "_text", .reference_address = TEXT };

	assert_inner_is_in_outer(object_set_kernel(set, &kernel), TEXT);
}

static void the_dwarf_of_a_module_is_relocated(void **state)
{
	compile("-c -o module.ko");
	OBJECT_SET(set, .symfs = ".");

	assert_inner_is_in_outer(
		object_set_module(set, &(struct file_identity){ .path = "/module.ko" }, MODULE), 0);
}

RUN_TESTS(TEST(a_kernel_has_its_lines_wherever_it_was_loaded),
	  TEST(the_dwarf_of_a_module_is_relocated))
