# shellcheck shell=bash
# Counting on a PMU. `loops 10` is 20 million instructions and cycles, and well under 2% more to start.

assert_twenty_million() { assert_between "$1" 19900000 20400000; }

test_hardware_counts_are_exact_and_split_by_privilege() {
	build_workload loops
	perf stat -x, -o counts -e '{instructions,instructions:u,instructions:k,cycles:u}' ./loops 10
	local user kernel
	user=$(field 1 ,instructions:u, counts) kernel=$(field 1 ,instructions:k, counts)
	assert_twenty_million "$user"
	assert_twenty_million "$(field 1 ,cycles:u, counts)"
	assert_between "$kernel" 10000 10000000
	assert_between "$(field 1 ,instructions, counts)" $((user + kernel - 1000)) $((user + kernel + 1000))
}

test_default_events_derive_frequency_and_instructions_per_cycle() {
	build_workload loops
	perf stat -o counts ./loops 20
	assert_matches counts 'cycles +# +(0\.9[89][0-9]|1\.0[01][0-9]) GHz'
	assert_matches counts 'instructions +# +1\.00 +insn per cycle'
	assert_matches counts '<not supported> +branches'
}

twelve_events() { printf 'instructions:u,%.0s' {1..11} && echo instructions:u; }

# Twelve events take turns on six counters; the seventh counts only cycles.
test_multiplexed_counts_are_scaled_and_show_their_share() {
	build_workload loops
	perf stat -x, -o counts -e "$(twelve_events)" ./loops 100
	assert_equal "$(grep -c instructions counts)" 12
	local count percentage
	while IFS=, read -r count _ _ _ percentage _; do
		assert_between "$count" 190000000 210000000
		assert_between "$percentage" 35 65
	done < <(grep instructions counts)
}

test_no_scale_leaves_multiplexed_counts_as_read() {
	build_workload loops
	perf stat --no-scale -o counts -e "$(twelve_events)" ./loops 100
	assert_matches counts 'instructions:u .*\([3-6][0-9]\.[0-9]{2}%\)'
	assert_between "$(awk '/instructions:u/ { sum += $1 } END { print sum / 6e6 }' counts)" 198 202
}

test_group_that_does_not_fit_says_so_and_marks_the_events_left_out() {
	run perf stat -e "{$(twelve_events)}" true
	assert_matches stderr 'does not fit'
	assert_equal "$(grep -c '<not supported> *instructions' stderr)" 6
}

test_weak_group_that_does_not_fit_is_multiplexed() {
	build_workload loops
	perf stat -x, -o counts -e "{$(twelve_events)}:W" ./loops 50
	assert_equal "$(grep -Ec '^(9[0-9]|10[0-9])[0-9]{6},' counts)" 12
}

test_raw_term_and_alias_spellings_count_the_same_event() {
	build_workload loops
	perf stat -x, -o counts -e r11:u,armv8_pmuv3/event=0x11/u,armv8_pmuv3/cpu_cycles/u,inst_retired:u ./loops 10
	local event
	for event in r11 event=0x11 cpu_cycles inst_retired; do
		assert_twenty_million "$(field 1 "$event" counts)"
	done
}

test_list_shows_the_events_that_this_pmu_has() {
	perf list hw >hardware
	assert_matches hardware 'cycles.*\[Hardware event\]'
	assert_matches hardware 'instructions.*\[Hardware event\]'
	assert_lacks hardware branch
	perf list pmu >aliases
	assert_matches aliases 'armv8_pmuv3/inst_retired/'
}

test_unprivileged_user_counts_user_space() {
	build_workload loops
	as_user perf stat -x, -o counts -e cycles ./loops 10
	assert_twenty_million "$(field 1 ,cycles:u, counts)"
}

test_ipc_is_one_where_every_instruction_takes_a_cycle() {
	build_workload loops
	perf stat -x, -o counts -M IPC,CPI ./loops 10
	assert_equal "$(field 6 ',(IPC|CPI)$' counts | xargs)" '1.00 1.00'
	assert_equal "$(grep -c cycles counts)" 1
}

test_a_metric_too_large_for_the_counters_is_split_and_still_right() {
	build_workload loops
	local sum
	sum=$(printf 'inst_retired@config2\\\\=%d@u + ' 1 2 3 4 5 6 7 8)
	mkdir -p tables/arm64/made
	printf '%s\n' 'Family-model,Version,Filename,EventType' 0x00000000410fd0c0,v1,made,core \
		>tables/arm64/mapfile.csv
	echo "[{\"MetricName\": \"eight\", \"MetricExpr\": \"($sum 0) / 2e8\"}]" >tables/arm64/made/m.json
	PERF_PMU_EVENTS=tables PERF_CPUID=0x00000000410fd0c0 \
		run perf stat -x, -o counts --metric-only -M eight ./loops 100
	assert_matches stderr 'does not fit the counters'
	assert_between "$(field 1 '^[0-9]' counts)" 7 9
}
