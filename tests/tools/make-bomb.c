/* make-bomb KIND FILE: writes a recording in which one record, compressed, repeats for 4 GB. */
#include <zstd.h>

#include "tests/support/recording.h"

#define FRAME_SIZE (4 << 20)
#define FRAME_COUNT 1024

static void add_one(struct recording *recording, const char *kind)
{
	struct bytes *to = recording_data(recording);
	size_t start;

	if (!strcmp(kind, "samples")) {
		add_record(recording, SAMPLE, .pid = 1, .time = 1);
	} else if (!strcmp(kind, "rounds")) {
		recording_end_round(recording);
	} else if (!strcmp(kind, "events")) {
		start = put_record_start(to, RECORD_HEADER_ATTR, 0);
		put_u32(to, PERF_TYPE_SOFTWARE);
		put_u32(to, PERF_ATTR_SIZE_VER0);
		put_zeroes(to, PERF_ATTR_SIZE_VER0 - 2 * sizeof(u32));
		put_record_end(to, start);
	} else {
		/* Of an unknown type, and so regular that zstd stores a byte and a length. */
		memset(output_claim(&to->out, 0x8080), 0x80, 0x8080);
	}
}

int main(int argc, char **argv)
{
	AUTO(recording_release) struct recording recording = { .is_pipe = true };
	AUTO(output_release) struct output plain = { 0 };
	struct bytes *data = recording_data(&recording);
	u8 packed[4096];

	if (argc != 3)
		return 1;
	add_event(&recording, "cycles", .sample_type = USUAL_FIELDS, .sample_id_all = 1);
	add_one(&recording, argv[1]);
	while (plain.size < FRAME_SIZE)
		output_bytes(&plain, data->out.bytes, data->out.size);
	output_clear(&data->out);
	add_one(&recording, "samples");

	size_t size = ZSTD_compress(packed, sizeof(packed), plain.bytes, plain.size, 1);

	for (int i = 0; i < FRAME_COUNT && !ZSTD_isError(size); i++) {
		size_t start = put_record_start(data, RECORD_COMPRESSED, 0);

		put_bytes(data, packed, size);
		put_record_end(data, start);
	}
	recording_save(&recording, argv[2]);
	return 0;
}
