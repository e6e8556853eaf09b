#include "tests/support/tracepoints.h"

#include "util/base/text.h"

#define FIRST_ID 300
#define COMMON_SIZE 8
#define COMMON_FIELDS                                                          \
	"\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n" \
	"\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n"
/* Upstream refuses a recording without one. */
#define PAGE_HEADER "\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
#define IS_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

static struct string_list split(const char *text, const char *separators)
{
	struct string_list pieces = { 0 };

	string_list_split(&pieces, text, separators);
	return pieces;
}

static u32 field_size(const char *field)
{
	if (text_after(field, "__data_loc"))
		return sizeof(u32);
	if (text_after(field, "char "))
		return strtoul(strchr(field, '[') + 1, NULL, 10);
	return strtoul(field + 1, NULL, 10) / 8;
}

static void put_system(struct bytes *to, const struct made_tracepoint *tracepoint, size_t id)
{
	AUTO(string_list_release) struct string_list names = split(tracepoint->name, ":");
	AUTO(string_list_release) struct string_list fields = split(tracepoint->fields, ";");
	AUTO(output_release) struct output format = { 0 };
	u32 offset = COMMON_SIZE;

	output_printf(&format, "name: %s\nID: %zu\nformat:\n" COMMON_FIELDS, names.items[1], id);
	vector_for_each (field, &fields) {
		output_printf(&format, "\tfield:%s;\toffset:%u;\tsize:%u;\tsigned:%d;\n", *field,
			      offset, field_size(*field), **field == 's');
		offset += field_size(*field);
	}
	output_printf(&format, "\nprint fmt: %s\n",
		      tracepoint->print ? tracepoint->print : "\"%d\", REC->common_pid");
	put_bytes(to, names.items[0], strlen(names.items[0]) + 1);
	put_u32(to, 1);
	put_u64(to, format.size);
	put_bytes(to, format.bytes, format.size);
}

void add_tracepoints(struct recording *recording, const struct made_tracepoint *tracepoints,
		     size_t count, u64 more_sample_fields)
{
	struct bytes *to = recording_feature(recording, FEATURE_TRACING_DATA);

	put_bytes(to, "\x17\x08\x44tracing0.6", 14);
	put_bytes(to, (u8[]){ to->foreign != IS_BIG_ENDIAN, sizeof(u64) }, 2);
	put_u32(to, 4096);
	put_bytes(to, "header_page", 12);
	put_u64(to, strlen(PAGE_HEADER));
	put_bytes(to, PAGE_HEADER, strlen(PAGE_HEADER));
	put_bytes(to, "header_event", 13);
	put_u64(to, 0);
	put_u32(to, 0);
	put_u32(to, count);
	for (size_t i = 0; i < count; i++) {
		put_system(to, &tracepoints[i], FIRST_ID + i);
		add_event(recording, tracepoints[i].name, .type = PERF_TYPE_TRACEPOINT,
			  .config = FIRST_ID + i, .sample_period = 1, .sample_id_all = 1,
			  .sample_type = USUAL_FIELDS | PERF_SAMPLE_RAW | more_sample_fields);
	}
	/* No kernel symbols, printk formats or command names. */
	put_zeroes(to, 2 * sizeof(u32) + sizeof(u64));
}

static void put_value(struct bytes *to, u32 size, const char *field, const char *value)
{
	u64 number = strtoull(value, NULL, 0);

	if (text_after(field, "char ")) {
		put_bytes(to, value, strnlen(value, size));
		put_zeroes(to, size - strnlen(value, size));
	} else if (size == sizeof(u8)) {
		put_bytes(to, &(u8){ number }, size);
	} else if (size == sizeof(u16)) {
		put_u16(to, number);
	} else if (size == sizeof(u32)) {
		put_u32(to, number);
	} else {
		put_u64(to, number);
	}
}

static void put_values(struct bytes *to, const char *declarations, const char *words)
{
	AUTO(string_list_release) struct string_list fields = split(declarations, ";");
	AUTO(string_list_release) struct string_list values = split(words, " ");
	AUTO(bytes_release) struct bytes strings = { 0 };
	u32 strings_start = COMMON_SIZE;

	vector_for_each (field, &fields)
		strings_start += field_size(*field);
	for (size_t i = 0; i < fields.count; i++) {
		const char *value = i < values.count ? values.items[i] : "";

		if (text_after(fields.items[i], "__data_loc")) {
			put_u32(to, (strlen(value) + 1) << 16 | (strings_start + strings.out.size));
			put_bytes(&strings, value, strlen(value) + 1);
		} else {
			put_value(to, field_size(fields.items[i]), fields.items[i], value);
		}
	}
	put_bytes(to, strings.out.bytes, strings.out.size);
}

void recording_add_hit(struct recording *recording, const struct made_tracepoint *tracepoints,
		       const char *values, struct record_fields sample)
{
	AUTO(bytes_release) struct bytes raw = { .foreign = recording->foreign };

	put_u16(&raw, FIRST_ID + sample.event);
	put_u16(&raw, 0);
	put_u32(&raw, sample.tid ? sample.tid : sample.pid);
	put_values(&raw, tracepoints[sample.event].fields, values);
	sample.type = PERF_RECORD_SAMPLE;
	sample.raw = raw.out.bytes;
	sample.raw_size = raw.out.size;
	recording_add(recording, &sample);
}
