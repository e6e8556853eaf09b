#include "tests/support/bytes.h"

#include <assert.h>
#include <fcntl.h>

#include "util/base/file.h"

#define DEFINE_PUT(bits)                                                    \
	void put_u##bits(struct bytes *to, u##bits value)                   \
	{                                                                   \
		value = to->foreign ? __builtin_bswap##bits(value) : value; \
		put_bytes(to, &value, sizeof(value));                       \
	}

DEFINE_PUT(16)
DEFINE_PUT(32)
DEFINE_PUT(64)

void put_words(struct bytes *to, struct word_list words)
{
	for (size_t i = 0; i < words.count; i++)
		put_u64(to, words.items[i]);
}

void put_bytes(struct bytes *to, const void *bytes, size_t size)
{
	output_bytes(&to->out, bytes, size);
}

void put_zeroes(struct bytes *to, size_t count)
{
	output_repeat(&to->out, '\0', count);
}

void put_name(struct bytes *to, const char *text)
{
	put_bytes(to, text, strlen(text));
	put_zeroes(to, 8 - strlen(text) % 8);
}

void put_counted_name(struct bytes *to, const char *text)
{
	put_u32(to, ALIGN_UP(strlen(text) + 1, 8));
	put_name(to, text);
}

/* Fields past the last of `widths` have one bit each. */
void put_bit_fields(struct bytes *to, u64 native, const u8 *widths, size_t count)
{
	u64 mirrored = 0;

	for (size_t i = 0, low = 0; low < 64; i++) {
		size_t width = i < count ? widths[i] : 1, high = 64 - low - width;
		size_t from = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? low : high;

		mirrored |= (native >> from & (BIT(width) - 1)) << (low + high - from);
		low += width;
	}
	put_u64(to, to->foreign ? mirrored : native);
}

size_t put_record_start(struct bytes *to, u32 type, u16 misc)
{
	put_u32(to, type);
	put_u16(to, misc);
	put_u16(to, 0);
	return to->out.size - 8;
}

void put_record_end(struct bytes *to, size_t start)
{
	size_t end = to->out.size;
	u16 size = to->foreign ? __builtin_bswap16(end - start) : end - start;

	assert(end - start <= UINT16_MAX);
	memcpy(to->out.bytes + start + 6, &size, sizeof(size));
}

void bytes_release(struct bytes *bytes)
{
	output_release(&bytes->out);
}

void save_bytes(const char *path, const void *bytes, size_t size)
{
	AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);

	if (fd < 0 || write_fully(fd, bytes, size)) {
		perror(path);
		abort();
	}
}
