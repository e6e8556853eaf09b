# shellcheck shell=bash disable=SC2016

# Three writes of 777 bytes and two of 5, by one thread.
WRITER=(bash -c 'exec >/dev/null; for size in 777 5 777 5 777; do printf "%${size}s"; done')

assert_three_lines() { assert_equal "$(grep -c "$1" lines) of $(wc -l <lines)" '3 of 3'; }

test_a_program_filters_its_tracepoint() {
	build_workload bpf-writes -DFILTER
	mv bpf-writes prog.o
	perf record -N -o perf.data -e prog.o "${WRITER[@]}"
	perf script >lines
	assert_three_lines 'count: 0x00000309'
	run as_user "$PERF" record -o /dev/null -e prog.o true
	assert_matches stderr 'BPF programs take root, or CAP_BPF'
}

test_script_and_trace_print_what_a_program_writes() {
	build_workload bpf-writes -DOUTPUT
	mv bpf-writes prog.o
	perf record -N -o perf.data -e ./prog.o "${WRITER[@]}"
	perf script >lines
	assert_equal "$(grep -c 'BPF string: "a big write"' lines)" 3
	assert_matches lines 'BPF output: 0000: 61 20 62 69 67 20 77 72  a big wr$'
	assert_lacks lines sys_enter_write
	perf trace -a -o lines -e prog.o "${WRITER[@]}"
	assert_three_lines 'bpf-output(a big write)'
	assert_refused 'cannot be in a group' record -e '{cpu-clock,bpf-output}' -e prog.o true
}

test_a_program_on_a_kernel_function_gets_its_registers() {
	build_workload bpf-writes -DPROBE
	mv bpf-writes prog.o
	perf trace -o lines -e prog.o "${WRITER[@]}"
	assert_three_lines ':choose_0('
	perf probe -l >probes
	assert_lacks probes choose
}

test_the_verifiers_reason_is_shown() {
	build_workload bpf-writes -DFAULTY
	mv bpf-writes prog.o
	assert_refused "cannot load 'prog.o'" record -e prog.o true
	assert_matches stderr 'invalid mem access'
}
