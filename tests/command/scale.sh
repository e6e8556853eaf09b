# shellcheck shell=bash
# Recordings of many samples, CPUs and processes. Their speed is make bench's business.

# It spreads its samples evenly over 10,000 stacks.
make_crowd() { "$BUILD/tests/tools/make-crowd" "$@"; }

test_a_large_machine_gives_the_profile_of_a_small_one() {
	make_crowd small /no/program 200000 1 1 8
	make_crowd large /no/program 200000 256 5000 8
	perf data convert -i small --to-folded small.folded 2>/dev/null
	perf data convert -i large --to-folded large.folded 2>/dev/null
	assert_equal "$(perf report --stdio -i large -n --no-children -g none -s comm | awk '/worker/ { print $2 }')" 200000
	diff <(sort small.folded) <(sort large.folded)
	perf report --stdio -i small --no-children -g none -n -s sym >small.report 2>/dev/null
	perf report --stdio -i large --no-children -g none -n -s sym 2>/dev/null | diff small.report -
}

test_samples_of_256_cpus_come_out_in_order_of_time() {
	make_crowd - /no/program 300000 256 1000 0 | perf script -i - -F time --ns >stamps
	assert_equal "$(wc -l <stamps)" 300000
	sort -c -n stamps
}

peak_kilobytes() {
	make_crowd - /no/program "$1" 4 4 24 |
		/usr/bin/time -o usage -f %M "$PERF" report --stdio -g none -i - >/dev/null 2>&1
	cat usage
}

test_memory_follows_stacks_and_not_samples() {
	need_program /usr/bin/time
	# The further samples are 230 MB of recording.
	(($(peak_kilobytes 1000000) < $(peak_kilobytes 100000) + 4096))
}
