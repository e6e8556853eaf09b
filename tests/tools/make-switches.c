/*
 * make-switches FILE: writes a recording of what stdin says happened, a second apart:
 *
 *	in TID, out TID, exit TID	a thread came onto a CPU, left it, or ended
 *	wide TID			a switch as whole CPUs report it
 *	lost COUNT
 *	sample TID ADDRESS		a period of 1, at a hexadecimal address that 0xca11 called
 */
#include "tests/support/recording.h"

#define PID 1
#define CALLER 0xca11

static void add_line(struct recording *recording, char *line, u64 time)
{
	const char *what = strsep(&line, " ");
	struct record_fields fields = { .pid = PID, .tid = strtol(line, &line, 10), .time = time };
	u64 address = strtoull(line, NULL, 16);
	u64 chain[] = { PERF_CONTEXT_USER, address, CALLER }, loss[] = { EVENT_ID(0), fields.tid };

	if (!strcmp(what, "sample")) {
		fields.type = PERF_RECORD_SAMPLE;
		fields.ip = address;
		fields.callchain = (struct word_list){ chain, ARRAY_SIZE(chain) };
	} else if (!strcmp(what, "exit")) {
		fields.type = PERF_RECORD_EXIT;
	} else if (!strcmp(what, "lost") || !strcmp(what, "wide")) {
		fields.type = *what == 'l' ? PERF_RECORD_LOST : PERF_RECORD_SWITCH_CPU_WIDE;
		fields.body = (struct word_list){ loss, *what == 'l' ? 2 : 1 };
	} else {
		fields.type = PERF_RECORD_SWITCH;
		fields.misc = strcmp(what, "out") ? 0 : PERF_RECORD_MISC_SWITCH_OUT;
	}
	recording_add(recording, &fields);
}

int main(int count, char **arguments)
{
	AUTO(recording_release) struct recording recording = { 0 };
	char line[80];

	if (count != 2)
		return 1;
	add_event(&recording, "cycles", .sample_type = USUAL_FIELDS | PERF_SAMPLE_CALLCHAIN,
		  .sample_id_all = 1, .context_switch = 1);
	for (u64 second = 1; fgets(line, sizeof(line), stdin); second++)
		add_line(&recording, line, second * NSEC_PER_SEC);
	recording_save(&recording, arguments[1]);
	return 0;
}
