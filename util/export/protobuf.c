#include "util/export/protobuf.h"

#define WIRE_VARINT 0
#define WIRE_BYTES 2

void protobuf_varint(struct output *out, u64 value)
{
	for (; value >= 0x80; value >>= 7)
		output_char(out, (char)(value | 0x80));
	output_char(out, (char)value);
}

void protobuf_number(struct output *out, u32 field, u64 value)
{
	if (!value)
		return;
	protobuf_varint(out, field << 3 | WIRE_VARINT);
	protobuf_varint(out, value);
}

void protobuf_bytes(struct output *out, u32 field, const void *bytes, size_t size)
{
	protobuf_varint(out, field << 3 | WIRE_BYTES);
	protobuf_varint(out, size);
	output_bytes(out, bytes, size);
}

void protobuf_nest(struct output *out, u32 field, struct output *inner)
{
	protobuf_bytes(out, field, inner->bytes, inner->size);
	output_clear(inner);
}
