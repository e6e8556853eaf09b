#include "util/data/attr.h"

#include "util/data/format.h"

#define PRECISE_IP_BIT 15
#define SIZE_WITH_SIG_DATA 128

static void swap_flags(struct event_attr *attr)
{
	u64 stored = __builtin_bswap64(attr->flags);
	bool big_endian = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__;

	attr->flags = 0;
	for (unsigned int bit = 0; bit < 64; bit++)
		attr->flags |= bit_field(stored, bit, 1, true) << (big_endian ? 63 - bit : bit);
	attr->precise_ip = bit_field(stored, PRECISE_IP_BIT, 2, true);
}

static void swap_fields(struct event_attr *attr)
{
	u64 *const wide[] = {
		&attr->config,
		&attr->sample_period,
		&attr->sample_type,
		&attr->read_format,
		&attr->config1,
		&attr->config2,
		&attr->branch_sample_type,
		&attr->sample_regs_user,
		&attr->sample_regs_intr,
		&attr->sig_data,
		&attr->config3,
		&attr->config4,
	};
	u32 *const narrow[] = {
		&attr->type,
		&attr->size,
		&attr->wakeup_events,
		&attr->bp_type,
		&attr->sample_stack_user,
		(u32 *)&attr->clockid,
		&attr->aux_watermark,
		&attr->aux_sample_size,
		&attr->aux_action,
	};

	for (size_t i = 0; i < ARRAY_SIZE(wide); i++)
		*wide[i] = __builtin_bswap64(*wide[i]);
	for (size_t i = 0; i < ARRAY_SIZE(narrow); i++)
		*narrow[i] = __builtin_bswap32(*narrow[i]);
	attr->sample_max_stack = __builtin_bswap16(attr->sample_max_stack);
	swap_flags(attr);
}

struct event_attr attr_read(struct cursor *in, u64 size)
{
	struct event_attr attr = { 0 };
	const u8 *bytes = cursor_bytes(in, size);

	if (bytes)
		memcpy(&attr, bytes, MIN(size, sizeof(attr)));
	if (in->swapped)
		swap_fields(&attr);
	return attr;
}

u32 attr_peek_size(const struct cursor *in)
{
	struct cursor ahead = *in;

	cursor_skip(&ahead, offsetof(struct event_attr, size));

	u32 size = cursor_u32(&ahead);

	return MAX(size, PERF_ATTR_SIZE_VER0);
}

u32 attr_stored_size(const struct event_list *events)
{
	vector_for_each (event, events)
		if ((*event)->attr.config3 || (*event)->attr.config4)
			return sizeof(struct event_attr);
	return SIZE_WITH_SIG_DATA;
}
