# shellcheck shell=bash
# The rows for the software mode of perf c2c, which upstream has nothing to set beside.

PLANTED_CASES=(false:false plain:false true:true heap:false reader:false slots:false mutex:false
	processes:false process-reader:false)
INNOCENT_CASES=(padded read local handed forked)
REAL_PROGRAMS=('xz -T2 -1 -c numbers' 'zstd -T2 -9 -c numbers' 'sort --parallel=2 -S 500M -r numbers')

prepare_sharing() {
	cc -O2 -g -pthread -D_GNU_SOURCE -o sharers "$ROOT/tests/workloads/sharers.c"
	[[ -e numbers ]] || seq 600000 | shuf --random-source=<(seq 1000000000) >numbers
}

# Prints the verdict on each line that a command contends for.
verdicts_of() {
	"$OURS" c2c record --software -q -o sharing.out "$@" >/dev/null || die "$* failed; is the machine idle?"
	"$OURS" c2c report --stdio -i sharing.out | sed -n 's/^Line [0-9]* at [^ ]* //p'
}

sharing_accuracy_row() {
	local entry verdicts hits=0 alarms=0 result=met
	[[ c2c-accuracy =~ $PATTERN ]] || return 0
	prepare_sharing
	for entry in "${PLANTED_CASES[@]}"; do
		verdicts=$(verdicts_of ./sharers "${entry%:*}" 300)
		[[ $verdicts != "${entry#*:} sharing"* ]] || hits=$((hits + 1))
		alarms=$((alarms + $(tail -n +2 <<<"$verdicts" | wc -l)))
	done
	for entry in "${INNOCENT_CASES[@]}" ; do
		alarms=$((alarms + $(verdicts_of ./sharers "$entry" 300 | wc -l)))
	done
	for entry in "${REAL_PROGRAMS[@]}"; do
		# shellcheck disable=SC2086
		alarms=$((alarms + $(verdicts_of $entry | wc -l)))
	done
	((hits == ${#PLANTED_CASES[@]} && !alarms)) || result=MISSED
	printf '%-16s %d of %d planted cases found (all), %d false alarms (0)  %s\n' c2c-accuracy \
		"$hits" ${#PLANTED_CASES[@]} "$alarms" $result
	[[ $result == met ]]
}

# Runs with and without the recorder take turns, and the least CPU time of each kind counts.
sharing_slowdown() {
	# shellcheck disable=SC2016
	local timed=(bash -c 'TIMEFORMAT="%U %S"; time "$@" >/dev/null' - "$@")
	for _ in 1 2 3 4 5 6 7; do
		echo "$("${timed[@]}" 2>&1)" "$("$OURS" c2c record --software -q -o sharing.out "${timed[@]}" 2>&1)"
	done | awk 'NR == 1 || $1 + $2 < alone { alone = $1 + $2 }
		NR == 1 || $3 + $4 < recorded { recorded = $3 + $4 }
		END { printf "%.1f\n", 100 * (recorded / alone - 1) }'
}

sharing_slowdown_row() {
	[[ c2c-slowdown =~ $PATTERN ]] || return 0
	prepare_sharing
	# shellcheck disable=SC2086
	echo "$(sharing_slowdown ./sharers padded -30000)" "$(sharing_slowdown ${REAL_PROGRAMS[0]})" | awk '{
		missed = $1 >= 5 || $2 >= 5
		printf "%-16s %s%% on watched atomics (5%%), %s%% on xz (5%%)  %s\n", "c2c-slowdown", $1, $2, missed ? "MISSED" : "met"
		exit missed
	}'
}
