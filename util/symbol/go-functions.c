#include "util/symbol/go-functions.h"

#include <endian.h>

#include "util/base/cursor.h"

/* The layouts are those of pcHeader and moduledata in Go's runtime/symtab.go. */
#define MAGIC_GO_1_18 0xfffffff0
#define MAGIC_GO_1_20 0xfffffff1
#define MODULE_WORDS_BEFORE_TEXT 22
#define TABLE_ALIGNMENT 8

struct go_table {
	/* From the header on; every offset counts from there. */
	struct cursor whole;
	u8 word_size;
	u64 function_count;
	u64 text_start;
	u64 names_offset;
	u64 functions_offset;
};

/* Empty if there is no such section. */
static struct cursor section_bytes(const struct elf_file *file, const char *name)
{
	struct elf_section section;

	if (!elf_file_section_named(file, name, &section))
		return cursor_over(NULL, 0, 0, false);
	return elf_section_bytes(file, &section);
}

static u64 read_word(const struct go_table *go, struct cursor *in)
{
	return go->word_size == sizeof(u64) ? cursor_u64(in) : cursor_u32(in);
}

static bool read_header(struct go_table *go, struct cursor in)
{
	go->whole = in;

	u32 magic = cursor_u32(&in);
	u16 padding = cursor_u16(&in);
	u8 instruction_size = cursor_u8(&in);

	if ((magic != MAGIC_GO_1_18 && magic != MAGIC_GO_1_20) || padding || !instruction_size ||
	    cursor_u8(&in) != go->word_size)
		return false;
	go->function_count = read_word(go, &in);
	/* The number of source files. */
	cursor_skip(&in, go->word_size);
	go->text_start = read_word(go, &in);
	go->names_offset = read_word(go, &in);
	/* The offsets of three tables about lines. */
	cursor_skip(&in, 3ULL * go->word_size);
	go->functions_offset = read_word(go, &in);
	return true;
}

static bool find_table(const struct elf_file *file, struct go_table *go)
{
	if (read_header(go, section_bytes(file, ".gopclntab")) ||
	    read_header(go, section_bytes(file, ".data.rel.ro.gopclntab")))
		return true;

	struct elf_section mark;

	if (!elf_file_section_named(file, ".go.buildinfo", &mark))
		return false;
	/* The system's linker, which a program with C in it takes, merges the second section. */
	for (struct cursor in = section_bytes(file, ".data.rel.ro");
	     cursor_remaining(&in) >= TABLE_ALIGNMENT; cursor_skip(&in, TABLE_ALIGNMENT))
		if (read_header(go, in))
			return true;
	return false;
}

/* C code may come first in .text, so only Go can say. Since 1.26 its header does not. */
static u64 find_text_start(const struct elf_file *file, const struct go_table *go)
{
	struct cursor module = section_bytes(file, ".go.module");

	cursor_skip(&module, (u64)MODULE_WORDS_BEFORE_TEXT * go->word_size);
	return go->text_start ?: read_word(go, &module);
}

static struct cursor skipping(struct cursor in, u64 size)
{
	cursor_skip(&in, size);
	return in;
}

/* Empty if it lies outside the table. */
static const char *name_of(const struct go_table *go, u32 function_offset)
{
	struct cursor function = skipping(go->whole, go->functions_offset);

	cursor_skip(&function, function_offset + sizeof(u32));
	if (cursor_remaining(&function) < sizeof(u32))
		return "";

	struct cursor name = skipping(skipping(go->whole, go->names_offset), cursor_u32(&function));

	return cursor_string(&name);
}

struct error *go_functions_read(const struct elf_file *file, struct symbol_table *table)
{
	struct go_table go = { .word_size = file->header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4 };

	if (!find_table(file, &go))
		return NULL;

	u64 text_start = find_text_start(file, &go);

	if (!text_start)
		return error_new("'%s' does not say where its Go code starts", file->path);

	/* Pairs of a start and a function's offset, and then the end of the last function. */
	struct cursor in = skipping(go.whole, go.functions_offset);
	u32 start = cursor_u32(&in);

	for (size_t left = cursor_count(&in, go.function_count, 2 * sizeof(u32)); left; left--) {
		const char *name = name_of(&go, cursor_u32(&in));
		u32 end = cursor_u32(&in);

		if (end < start) {
			cursor_fail(&in);
			break;
		}
		if (*name && end > start)
			symbol_table_add(table,
					 (struct symbol_entry){ .symbol = { text_start + start,
									    end - start, name } });
		start = end;
	}
	return cursor_error(&in, "Go's table of functions");
}
