#include "util/base/output.h"

#include "util/base/file.h"
#include "util/base/memory.h"
#include "util/base/progress.h"

#define FD_BUFFER_SIZE (128UL << 10)

struct output output_to_fd(int fd)
{
	return (struct output){ .fd = fd, .has_fd = true };
}

static void drain(struct output *out)
{
	if (out->size)
		progress_give_way(out->fd);
	if (!out->failure)
		out->failure = write_fully(out->fd, out->bytes, out->size);
	out->size = 0;
}

struct error *output_flush(struct output *out)
{
	if (out->has_fd)
		drain(out);
	return out->failure ? error_errno(out->failure, "cannot write the output") : NULL;
}

void output_release(struct output *out)
{
	free(TAKE(out->bytes));
	out->size = out->capacity = 0;
}

/* One byte beyond `size` always stays free, for a terminator. */
void output_make_room(struct output *out, size_t size)
{
	if (out->has_fd)
		drain(out);
	if (size < out->capacity - out->size)
		return;

	size_t usual = out->has_fd ? FD_BUFFER_SIZE : MAX(out->capacity * 2, 64);

	out->capacity = MAX(usual, out->size + size + 1);
	out->bytes = xreallocarray(out->bytes, out->capacity, 1);
}

const char *output_text(struct output *out)
{
	*output_claim(out, 0) = '\0';
	return out->bytes;
}

char *output_take(struct output *out)
{
	output_text(out);
	out->size = out->capacity = 0;
	return TAKE(out->bytes);
}

void output_vprintf(struct output *out, const char *format, va_list arguments)
{
	char *next = output_claim(out, 0);
	size_t room = out->capacity - out->size;
	va_list again;

	va_copy(again, arguments);
	int printed = vsnprintf(next, room, format, arguments);
	size_t length = MAX(printed, 0);

	if (length < room)
		out->size += length;
	else
		vsnprintf(output_claim(out, length), length + 1, format, again);
	va_end(again);
}

void output_printf(struct output *out, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	output_vprintf(out, format, arguments);
	va_end(arguments);
}

void output_padded(struct output *out, const char *text, int width)
{
	size_t length = strlen(text);

	output_repeat(out, ' ', width - (s64)length);
	output_bytes(out, text, length);
	output_repeat(out, ' ', -(s64)width - (s64)length);
}

static ALWAYS_INLINE int count_digits(u64 value, unsigned int base)
{
	int count = 1;

	for (u64 limit = base; limit <= value; limit *= base) {
		count++;
		if (limit > U64_MAX / base)
			break;
	}
	return count;
}

/* Writes in place, from the right: for so few bytes, memcpy() and memset() cost more than this. */
static ALWAYS_INLINE void put_number(struct output *out, bool negative, u64 value,
				     unsigned int base, char padding, int width)
{
	int digits = count_digits(value, base), length = negative + digits;
	int size = MAX(length, width);
	char *field = output_claim(out, size);

	for (int i = size - 1; i >= 0; i--, value /= base)
		field[i] = (char)(i >= size - digits ? "0123456789abcdef"[value % base] : padding);
	if (negative)
		field[size - length] = '-';
	output_repeat(out, ' ', -(s64)width - length);
}

void output_unsigned(struct output *out, u64 value, int width)
{
	put_number(out, false, value, 10, ' ', width);
}

void output_signed(struct output *out, s64 value, int width)
{
	put_number(out, value < 0, value < 0 ? -(u64)value : (u64)value, 10, ' ', width);
}

void output_zero_padded(struct output *out, u64 value, int digits)
{
	put_number(out, false, value, 10, '0', digits);
}

void output_hex(struct output *out, u64 value, int width)
{
	put_number(out, false, value, 16, ' ', width);
}

void output_size(struct output *out, u64 bytes)
{
	const char *unit = "BKMG";

	for (; bytes >= 1024 && unit[1]; bytes /= 1024)
		unit++;
	output_unsigned(out, bytes, 0);
	output_char(out, *unit);
}

void output_color(struct output *out, enum color color)
{
	static const char *const sequences[] = {
		[COLOR_NONE] = "\033[m",      [COLOR_RED] = "\033[31m",
		[COLOR_GREEN] = "\033[32m",   [COLOR_YELLOW] = "\033[33m",
		[COLOR_MAGENTA] = "\033[35m", [COLOR_BLUE] = "\033[34m",
		[COLOR_BOLD] = "\033[1m",     [COLOR_UNDERLINE] = "\033[4m",
	};

	if (out->color)
		output_string(out, sequences[color]);
}
