# shellcheck shell=bash

# Emulated CPUs take turns, and no access stalls, so this looks at addresses and not at verdicts.
test_an_ordinary_user_gets_inferred_accesses_and_watched_stores() {
	build_workload sharers -no-pie
	chmod 777 .
	as_user "$PERF" c2c record --software -q -N ./sharers plain -4000
	perf script -f -F event,addr,ip,sym >samples
	assert_matches samples 'timed-accesses:u: +4[0-9a-f]{3}[08][08] .*add_plainly'
	assert_matches samples 'watched-stores:u: +4[0-9a-f]{3}[08][08] .*add_plainly'
}

test_the_software_mode_also_covers_the_whole_machine() {
	build_workload sharers -no-pie
	perf c2c record --software -q -N -a ./sharers plain -4000
	perf script -F event,addr,ip,sym >samples
	assert_matches samples 'watched-stores:u: +4[0-9a-f]{3}[08][08] .*add_plainly'
}
