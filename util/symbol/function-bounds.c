#include "util/symbol/function-bounds.h"

#include <dwarf.h>

#include "util/base/cursor.h"
#include "util/symbol/jit-object.h"
#include "util/symbol/object-files.h"

/* What every linker writes: the version, then the encodings of a pointer, a count and the rows. */
static const u8 index_format[] = { 1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
				   DW_EH_PE_datarel | DW_EH_PE_sdata4 };

/* A row is two words: where a function starts, and where its table does. */
#define ROW_SIZE 8

struct unwind_index {
	u64 address;
	struct cursor rows;
	size_t count;
};

static bool open_index(const struct elf_file *file, struct unwind_index *index)
{
	struct elf_section section;

	if (!elf_file_section_named(file, ".eh_frame_hdr", &section))
		return false;

	struct cursor in = elf_section_bytes(file, &section);
	const u8 *format = cursor_bytes(&in, sizeof(index_format));

	cursor_skip(&in, sizeof(u32));
	index->count = cursor_count(&in, cursor_u32(&in), ROW_SIZE);
	index->rows = in;
	index->address = section.header.sh_addr;
	return !in.failed && !memcmp(format, index_format, sizeof(index_format));
}

static u64 row_start(const struct unwind_index *index, size_t row)
{
	struct cursor in = index->rows;

	cursor_skip(&in, row * ROW_SIZE);
	return index->address + (s32)cursor_u32(&in);
}

static u64 segment_end(const struct elf_file *file, u64 address)
{
	vector_for_each (segment, &file->segments)
		if (address - segment->p_vaddr < segment->p_filesz)
			return segment->p_vaddr + segment->p_filesz;
	return address;
}

static bool find_in_index(const struct elf_file *file, u64 position, struct function_bounds *bounds)
{
	struct unwind_index index;
	size_t next = 0;
	u64 address;

	if (!open_index(file, &index) || !elf_file_address_of(file, position, &address))
		return false;
	for (size_t past = index.count; next < past;) {
		size_t middle = next + (past - next) / 2;

		if (row_start(&index, middle) <= address)
			next = middle + 1;
		else
			past = middle;
	}
	if (!next)
		return false;

	u64 end = next < index.count ? row_start(&index, next) : segment_end(file, address);

	bounds->start = position - (address - row_start(&index, next - 1));
	bounds->end = position + (end - address);
	return true;
}

bool object_find_function(struct object *object, u64 position, struct function_bounds *bounds)
{
	/* A JIT map holds no code, and is read only once, so not before its names are wanted. */
	if (object->kind == OBJECT_JIT && !object_jit_dump(object))
		return false;

	const struct symbol *symbol = object_find_symbol(object, position);

	if (symbol) {
		*bounds = (struct function_bounds){ symbol->start, symbol->start + symbol->size };
		return true;
	}

	const struct elf_file *file =
		object->kind == OBJECT_JIT ? NULL : object_files_of(object)->binary;

	return file && find_in_index(file, position, bounds);
}
