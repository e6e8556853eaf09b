/* Numbers and strings laid out in either byte order. A zeroed buffer is empty and native. */
#pragma once

#include "util/base/output.h"

struct bytes {
	struct output out;
	bool foreign;
};

struct word_list {
	const u64 *items;
	size_t count;
};

#define WORDS(...)                                         \
	((struct word_list){ (const u64[]){ __VA_ARGS__ }, \
			     sizeof((u64[]){ __VA_ARGS__ }) / sizeof(u64) })

void put_u16(struct bytes *to, u16 value);
void put_u32(struct bytes *to, u32 value);
void put_u64(struct bytes *to, u64 value);
void put_words(struct bytes *to, struct word_list words);
void put_bytes(struct bytes *to, const void *bytes, size_t size);
void put_zeroes(struct bytes *to, size_t count);
/* With a NUL, and padded to a multiple of 8 bytes. */
void put_name(struct bytes *to, const char *text);
/* As features store it: behind its padded length. */
void put_counted_name(struct bytes *to, const char *text);
/* A word of bit-fields, which the other byte order fills from the other end. */
void put_bit_fields(struct bytes *to, u64 native, const u8 *widths, size_t count);

/* Starts a record and returns where; put_record_end() fills in its size. */
size_t put_record_start(struct bytes *to, u32 type, u16 misc);
void put_record_end(struct bytes *to, size_t start);

void bytes_release(struct bytes *bytes);
/* Replaces the file at `path`, or aborts. */
void save_bytes(const char *path, const void *bytes, size_t size);
