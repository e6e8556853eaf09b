#include "util/base/cursor.h"

struct cursor cursor_slice(struct cursor *in, u64 size)
{
	u64 offset = cursor_offset(in);
	const u8 *bytes = cursor_bytes(in, size);
	struct cursor slice = cursor_over(bytes, bytes ? size : 0, offset, in->swapped);

	slice.failed = in->failed;
	return slice;
}

bool cursor_take(struct cursor *in, const void *bytes, size_t size)
{
	return cursor_remaining(in) >= size && !memcmp(in->next, bytes, size) &&
	       cursor_bytes(in, size);
}

const char *cursor_string(struct cursor *in)
{
	const char *text = (const char *)in->next;
	const u8 *terminator = memchr(in->next, 0, cursor_remaining(in));

	if (!terminator) {
		cursor_fail(in);
		return "";
	}
	in->next = terminator + 1;
	return text;
}

struct error *cursor_error(const struct cursor *in, const char *what)
{
	if (!in->failed)
		return NULL;
	return error_new("%s is cut short or damaged at offset %#llx", what, cursor_offset(in));
}
