# shellcheck shell=bash
# Counting on the whole machine, and on parts of it.

test_all_cpus_counts_processes_that_perf_did_not_start() {
	start_writer 30 taskset -c 0
	start_writer 12 taskset -c 1
	perf stat -x, -o counts -a "${WRITES[@]}" ./wake-writers
	assert_equal "$(field 1 sys_enter_write counts)" 42
}

test_no_aggregation_gives_each_cpu_its_own_count() {
	start_writer 30 taskset -c 0
	start_writer 12 taskset -c 1
	perf stat -x, -o counts -a -A "${WRITES[@]}" ./wake-writers
	assert_equal "$(field 2 ^CPU0 counts) $(field 2 ^CPU1 counts)" '30 12'
}

test_cpu_list_leaves_out_the_other_cpus() {
	start_writer 30 taskset -c 0
	start_writer 12 taskset -c 1
	perf stat -x, -o counts -C 1 "${WRITES[@]}" ./wake-writers
	assert_equal "$(field 1 sys_enter_write counts)" 12
}

test_both_cpus_are_utilized_by_the_whole_machine_clock() {
	perf stat -x, -o counts -a sleep 1
	assert_between "$(field 6 'cpu-clock.*CPUs utilized' counts)" 1.7 2.3
}

test_cgroup_counts_only_its_members() {
	make_cgroup counted
	start_writer 30
	start_writer 12
	echo "$(<writer.pid)" >/sys/fs/cgroup/counted/cgroup.procs
	perf stat -x, -o counts -a "${WRITES[@]}" -G counted ./wake-writers
	assert_equal "$(field 1 sys_enter_write,counted counts)" 12
}

test_missing_cgroup_is_refused_by_name() {
	assert_refused "cgroup 'absent'" stat -a -e cpu-clock -G absent true
}

test_user_counts_only_that_users_processes() {
	start_writer 30
	start_writer 12 as_user
	perf stat -x, -o counts -u user "${WRITES[@]}" ./wake-writers
	assert_equal "$(field 1 sys_enter_write counts)" 12
}

test_each_node_has_the_count_of_its_own_cpu() {
	start_writer 30 taskset -c 0
	start_writer 12 taskset -c 1
	perf stat -x, -o counts -a --per-node "${WRITES[@]}" ./wake-writers
	assert_equal "$(grep ^N counts | cut -d, -f1-3 | xargs)" 'N0,1,30 N1,1,12'
}

test_all_threads_are_shown_apart_with_the_highest_first() {
	start_writer 12
	start_writer 30
	perf stat -x, -o counts -a --per-thread "${WRITES[@]}" ./wake-writers
	assert_equal "$(field 2 sys_enter_write counts | xargs)" '30 12'
	assert_matches counts "^writer-$(<writer.pid),30,"
}

test_each_cgroup_that_matches_has_its_own_counts_and_metrics() {
	make_cgroup each-a
	make_cgroup each-b
	start_writer 30
	echo "$(<writer.pid)" >/sys/fs/cgroup/each-a/cgroup.procs
	start_writer 12
	echo "$(<writer.pid)" >/sys/fs/cgroup/each-b/cgroup.procs
	perf stat -x, -o counts --for-each-cgroup 'each-.' "${WRITES[@]}" -M CPUs_utilized ./wake-writers
	assert_equal "$(grep sys_enter_write counts | cut -d, -f1,4 | xargs)" '30,each-a 12,each-b'
	assert_equal "$(field 4 CPUs_utilized counts | xargs)" 'each-a each-b'
	assert_equal "$(field 4 duration_time counts | xargs)" 'each-a each-b'
	assert_refused "no cgroup .* matches 'each'" stat --for-each-cgroup each true
}
