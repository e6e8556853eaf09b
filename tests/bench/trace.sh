# shellcheck shell=bash
# The row of perf trace, for tests/bench/run.

TRACED=(dd if=/dev/zero of=/dev/null bs=1 count=50000)

# Upstream needs tracefs to be mounted. Both programs get the same wrapper.
trace_row() {
	local figures
	# shellcheck disable=SC2016
	local mounted=(unshare -m sh -c 'mount -t tracefs tracefs /sys/kernel/tracing 2>/dev/null; exec "$@"' -)
	[[ trace-summary =~ $PATTERN ]] || return 0
	if ((EUID != 0)); then
		printf '%-16s skipped: it needs root\n' trace-summary
		return
	fi
	figures=$(measure_in_turns "${mounted[@]}" "$OURS" trace -s -o traced "${TRACED[@]}" -- \
		"${mounted[@]}" "$UPSTREAM" trace -s -o traced-by-upstream "${TRACED[@]}")
	awk '$1 == "write" && $2 >= 50000 { all = 1 } END { exit !all }' traced ||
		die "perf trace lost events"
	print_row trace-summary "$figures" 3 -
}
