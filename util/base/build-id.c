#include "util/base/build-id.h"

struct build_id build_id_from(const void *bytes, size_t size)
{
	struct build_id id = { .size = MIN(size, BUILD_ID_MAX_SIZE) };

	if (id.size)
		memcpy(id.bytes, bytes, id.size);
	return id;
}

struct build_id_text build_id_format(const struct build_id *id)
{
	struct build_id_text hex = { "" };

	for (size_t i = 0; i < id->size; i++)
		snprintf(&hex.text[2 * i], 3, "%02x", id->bytes[i]);
	return hex;
}
