# shellcheck shell=bash

test_recorded_counts_of_cpus_can_be_split_later() {
	perf stat record -o perf.data -a -A -x, -e faults,cpu-clock true 2>live
	perf stat report -i perf.data -x, 2>again
	assert_same_files live again
	perf stat report -i perf.data --per-core -x, 2>cores
	assert_equal "$(grep -c '^S.*faults' cores)" 2
}
