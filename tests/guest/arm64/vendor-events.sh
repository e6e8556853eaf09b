# shellcheck shell=bash
# Vendor names on a PMU. `loops 10` is 20 million instructions and cycles.

# sysfs has these names too, so a copy without them stands in.
hide_the_kernels_names() {
	local pmu copy=sys/bus/event_source/devices/armv8
	pmu=$(dirname /sys/bus/event_source/devices/armv8*/type)
	mkdir -p $copy
	cp -r "$pmu"/{type,cpus,format} $copy
	ln -s /sys/devices sys/devices
	export SYSFS_PATH=$PWD/sys
}

test_a_name_from_libpfm4_counts_and_samples() {
	build_workload loops
	hide_the_kernels_names
	perf stat -x, -o counts -e INST_retired:u ./loops 10
	assert_between "$(field 1 ,INST_retired:u, counts)" 19900000 20400000
	perf record -q -c 1000000 -e cpu_cycles:u ./loops 10
	assert_between "$(perf script -F ip | wc -l)" 18 21
}

test_a_name_from_a_table_counts_and_samples_at_its_period() {
	build_workload loops
	mkdir -p tables/a57
	echo 0x00000000410fd070,v1,a57,core >tables/mapfile.csv
	echo '[{"EventName": "WORK.DONE", "EventCode": "0x11", "SampleAfterValue": "500000"}]' \
		>tables/a57/pipeline.json
	export PERF_PMU_EVENTS=tables
	perf stat -x, -o counts -e work.done:u ./loops 10
	assert_between "$(field 1 ,work.done:u, counts)" 19900000 20400000
	perf record -q -e work.done:u ./loops 10
	assert_between "$(perf script -F ip | wc -l)" 38 41
}
