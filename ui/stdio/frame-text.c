#include "ui/stdio/frame-text.h"

#include "util/base/escape.h"

#define UNKNOWN "[unknown]"
#define ADDRESS_WIDTH 16

void frame_texts_release(struct frame_texts *texts)
{
	for (size_t style = 0; style < FRAME_STYLE_LIMIT; style++)
		vector_release(&texts->known[style]);
	arena_release(&texts->arena);
}

static void format_offset(struct output *out, u64 offset)
{
	output_string(out, "+0x");
	output_hex(out, offset, 0);
}

/* Returns whether a chain ends with this symbol. */
static bool format_symbol(const struct frame_texts *texts, struct output *out, u32 style,
			  const struct frame *frame)
{
	bool may_end_chain = (style & FRAME_IN_CHAIN) && texts->last_symbols->count;

	if (!(style & FRAME_SYMBOL) && !may_end_chain)
		return false;

	const struct symbol *symbol = frame_symbol(frame);
	const char *name = symbol ? symbol_name(frame->object, symbol) : UNKNOWN;

	if (style & FRAME_SYMBOL) {
		output_string(out, style & FRAME_TIGHT ? "" : " ");
		escape_terminal(out, name);
		if (symbol && (style & FRAME_SYMBOL_OFFSET))
			format_offset(out, frame->position - symbol->start);
	}
	return string_list_contains(texts->last_symbols, name);
}

static const char *object_label(const struct kernel_naming *kernel, const struct object *object)
{
	/* As upstream: a module that was not identified goes by its name. */
	if (object->kind == OBJECT_MODULE && !object->build_id.size && !kernel->by_path)
		return object->name;
	if (object->kind == OBJECT_KERNEL && kernel->by_path && kernel->path)
		return kernel->path;
	return object->path;
}

static void format_object(const struct frame_texts *texts, struct output *out, u32 style,
			  const struct frame *frame)
{
	const struct object *object = frame->object;

	output_string(out, style & FRAME_TIGHT ? "(" : " (");
	escape_terminal(out, object ? object_label(&texts->kernel, object) : UNKNOWN);
	if (object && (style & FRAME_OBJECT_OFFSET))
		format_offset(out, frame->position);
	output_char(out, ')');
}

static struct frame_text format_frame(struct frame_texts *texts, u32 style, frame_id id)
{
	struct frame frame = frame_at(machine_stacks(texts->machine), id);
	AUTO(output_release) struct output out = { 0 };
	struct frame_text text = { 0 };

	if (style & FRAME_IN_CHAIN) {
		output_char(&out, '\t');
		output_hex(&out, text.address, ADDRESS_WIDTH);
	}
	text.ends_chain = format_symbol(texts, &out, style, &frame);
	if (style & FRAME_OBJECT)
		format_object(texts, &out, style, &frame);
	if (style & FRAME_IN_CHAIN)
		output_char(&out, '\n');
	text.size = out.size;
	text.bytes = arena_string(&texts->arena, output_text(&out), text.size);
	return text;
}

static ALWAYS_INLINE struct frame_text *find_text(struct frame_texts *texts, u32 style, frame_id id)
{
	struct frame_text *text = vector_slot(&texts->known[style], id);

	if (unlikely(!text->bytes))
		*text = format_frame(texts, style, id);
	return text;
}

void frame_texts_print(struct frame_texts *texts, struct output *out, u32 style, frame_id frame)
{
	const struct frame_text *text = find_text(texts, style, frame);

	output_bytes(out, text->bytes, text->size);
}

/*
 * Each process has the same frame at an address of its own, so the address is written over. It
 * follows every tab, as those in names are escaped.
 */
static void change_address(struct frame_text *text, u64 address)
{
	for (char *tab = text->bytes; tab; tab = strchr(tab + 1, '\t')) {
		u64 rest = address;

		for (int column = ADDRESS_WIDTH; column; column--, rest >>= 4)
			tab[column] = (char)(rest || column == ADDRESS_WIDTH
						     ? "0123456789abcdef"[rest & 0xf]
						     : ' ');
	}
	text->address = address;
}

void frame_texts_print_chain(struct frame_texts *texts, struct output *out, u32 style,
			     struct thread *thread, const struct sample *sample, u32 limit)
{
	const chain_links *chain = machine_chain(texts->machine, thread, sample);
	size_t count = MIN(chain->count, limit);

	for (size_t i = 0; i < count; i++) {
		struct chain_link link = chain->items[i];
		struct frame_text *text = find_text(texts, style | FRAME_IN_CHAIN, link.frame);

		if (text->address != link.address)
			change_address(text, link.address);
		output_bytes(out, text->bytes, text->size);
		if (text->ends_chain)
			return;
	}
}
