/*
 * BPF programs that know a write of 777 bytes. -DFILTER, -DOUTPUT, -DPROBE or -DFAULTY picks one.
 */
#define SECTION(name) __attribute__((section(name), used))
#define WANTED 777
/* In words: of the tracepoint's fields, and of x86's saved registers. */
#define COUNT 4
#define RETURN_VALUE 10

char program_license[] SECTION("license") = "GPL";

#if defined(FILTER)
SECTION("tracepoint/syscalls/sys_enter_write") int choose(long *fields)
{
	return fields[COUNT] == WANTED;
}
#elif defined(OUTPUT)
#include <linux/bpf.h>
/* It needs the types above. */
#include <bpf/bpf_helpers.h>

struct {
	__uint(type, BPF_MAP_TYPE_PERF_EVENT_ARRAY);
	__type(key, int);
	__type(value, int);
} channel SECTION(".maps");

SECTION("syscalls:sys_enter_write") int tell(long *fields)
{
	char text[] = "a big write";

	if (fields[COUNT] == WANTED)
		bpf_perf_event_output(fields, &channel, BPF_F_CURRENT_CPU, text, sizeof(text));
	return 0;
}
#elif defined(PROBE)
SECTION("kretprobe/vfs_write") int choose(long *registers)
{
	return registers[RETURN_VALUE] == WANTED;
}
#elif defined(FAULTY)
SECTION("tp/syscalls/sys_enter_write") int follow(int **fields)
{
	return *fields[COUNT];
}
#endif
