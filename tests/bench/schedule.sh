# shellcheck shell=bash
# The recording of the sched rows. It is written, since recording one needs the whole machine.

# A million events: on each of 8 CPUs, 25 threads wake one another and take turns.
make_sched() {
	make -s -C "$ROOT" build/release/tests/tools/make-schedule >&2
	awk 'BEGIN {
		for (tid = 1000; tid < 1200; tid++)
			print 0, 0, tid, "name", "worker" tid % 20
		for (turn = 0; turn < 500000; turn++) {
			cpu = turn % 8
			old = running[cpu] ? running[cpu] : 1000 + cpu
			new = running[cpu] = 1000 + cpu + 8 * (((old - 1000 - cpu) / 8 + 1 + int(rand() * 24)) % 25)
			print time += 1 + int(rand() * 9), cpu, old, "wake", "worker" new % 20, new
			print time += 1 + int(rand() * 30), cpu, old, "switch", "worker" old % 20, old,
				int(rand() * 3), "worker" new % 20, new
		}
	}' | "$ROOT/build/release/tests/tools/make-schedule" recording
}
