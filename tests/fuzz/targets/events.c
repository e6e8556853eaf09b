/* The syntax of -e, on a made-up machine with two kinds of core. */
#include "tests/fuzz/target.h"
#include "util/base/file.h"
#include "util/event/name.h"
#include "util/event/parse.h"

#define PMUS "sys/bus/event_source/devices/"

static const char *const files[][2] = {
	{ PMUS "cpu_core/type", "4" },
	{ PMUS "cpu_core/cpus", "0-3" },
	{ PMUS "cpu_core/format/event", "config:0-7,32-35" },
	{ PMUS "cpu_core/format/umask", "config:8-15" },
	{ PMUS "cpu_core/format/ldlat", "config1:0-63" },
	{ PMUS "cpu_core/events/mem-loads", "event=0xcd,ldlat=?" },
	{ PMUS "cpu_atom/type", "10" },
	{ PMUS "cpu_atom/cpus", "4-5" },
	{ PMUS "cpu_atom/format/event", "config:0-7" },
	{ PMUS "uncore_imc_0/type", "20" },
	{ PMUS "uncore_imc_0/cpumask", "0" },
	{ PMUS "uncore_imc_0/format/event", "config:0-7" },
	{ PMUS "uncore_imc_0/events/reads", "event=4" },
	{ PMUS "uncore_imc_0/events/reads.scale", "6.1e-5" },
	{ PMUS "uncore_imc_1/type", "21" },
	{ PMUS "uncore_imc_1/format/event", "config:0-7" },
	{ PMUS "uncore_imc_1/events/reads", "event=4" },
	{ "tracefs/events/sched/sched_switch/id", "300" },
	{ "tracefs/events/sched/sched_waking/id", "301" },
};

static void make_machine(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		const char *path = files[i][0];
		AUTO_FREE char *folder = xstrndup(path, strrchr(path, '/') - path);

		if (!succeeded(directory_create(folder, 0700)))
			abort();
		save_bytes(path, files[i][1], strlen(files[i][1]));
	}
	setenv("SYSFS_PATH", "sys", true);
	setenv("TRACEFS_PATH", "tracefs", true);
	setenv("PERF_CPUID", "made-up", true);
}

static void prepare(seed_list *seeds)
{
	static const char *const texts[] = {
		"cycles:ppu,instructions/period=1000,name='a,b'/k,L1-dcache-load-misses",
		"pair{cpu-clock,duration_time,faults:D}:SW, r1a8:GH",
		"cpu_core/event=0x1c2,umask=3,call-graph=dwarf,stack-size=64/P,cpu_atom/cycles/",
		"cpu_core/mem-loads,ldlat=30,freq=99,branch_type=any/",
		"{imc/reads/,uncore_imc_*/event=1/}",
		"sched:sched_*,sched:sched_switch/max-stack=2,no-inherit/,mem:0x1000/8:rw:u",
		NULL,
	};

	make_machine();
	seeds_add_texts(seeds, texts);
}

static void assert_whole_groups(const struct event_list *list)
{
	for (size_t i = 0; i < list->count; i++) {
		const struct event *event = list->items[i], *leader = event->leader;
		AUTO_FREE char *name = event_attr_name(&event->attr);

		assert(event->index == i && event->name && *name);
		assert(event_is_leader(leader) && leader->index <= i);
		assert(i < leader->index + leader->group_size);
		assert(leader->index + leader->group_size <= list->count);
		assert(event->displacement <= i);
	}
}

static void run(const struct fuzz_input *input)
{
	AUTO(event_list_release) struct event_list list = { 0 };

	if (succeeded(event_list_parse(&list, input->text)))
		assert_whole_groups(&list);
	else
		assert(!list.count);
}

const struct fuzz_target fuzz_events = {
	"events", prepare, run,
	"{ } , / : = ' \" * ? [ ] :u :S cycles cs dummy user_time cpu_core/ cpu_atom/ imc/ mem: "
	"sched: "
	"config= config1= config2= name= period= freq= time= percore metric-id= aux-output r0x "
	"0xffffffffffffffff LLC- dTLB- -stores -prefetch -misses .o .c"
};
