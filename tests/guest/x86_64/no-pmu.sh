# shellcheck shell=bash
# A machine that is known to have no PMU.

test_cycles_become_cpu_clock_and_say_so_once() {
	run perf record -a -e cycles true
	assert_status 0
	assert_equal "$(grep -c cpu-clock stderr)" 1
	assert_matches <(perf evlist) '^cpu-clock'
}

test_hardware_events_are_not_supported_on_any_cpu() {
	perf stat -x, -o counts -a -A -e cycles,cs true
	assert_equal "$(grep -c '^CPU[01],<not supported>,,cycles' counts)" 2
	assert_equal "$(grep -Ec '^CPU[01],[0-9]+,,cs' counts)" 2
}
