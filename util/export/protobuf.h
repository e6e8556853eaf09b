/* The two kinds of field of Protocol Buffers' wire format that pprof uses. */
#pragma once

#include "util/base/output.h"

/* A bare number, as in a packed list. */
void protobuf_varint(struct output *out, u64 value);
/* A zero is left out, since that is the default. */
void protobuf_number(struct output *out, u32 field, u64 value);
void protobuf_bytes(struct output *out, u32 field, const void *bytes, size_t size);
/* Adds a message or a packed list that was built in `inner`, and empties that. */
void protobuf_nest(struct output *out, u32 field, struct output *inner);
