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

# Prints the CPU seconds of a command, which may run under a recorder: cpu_time [RECORDER...] -- COMMAND...
cpu_time() {
	local recorder=()
	while [[ $1 != -- ]]; do
		recorder+=("$1")
		shift
	done
	# shellcheck disable=SC2016
	"${recorder[@]}" bash -c 'TIMEFORMAT="%U %S"; time "$@" >/dev/null' "$@" 2>usage || die "$* failed: $(<usage)"
	awk '{ print $1 + $2; exit }' usage
}

sharing_slowdown() {
	for _ in $(seq 101); do
		cpu_time -- "$@"
		cpu_time "$OURS" c2c record --software -q -o sharing.out -- "$@"
	done >cpu-times
	paste - - <cpu-times >turns
	cost_in_turns 2 1 turns
}

sharing_slowdown_row() {
	local atomics xz
	[[ c2c-slowdown =~ $PATTERN ]] || return 0
	prepare_sharing
	head -c 1M numbers >few-numbers
	atomics=$(sharing_slowdown ./sharers padded -7000) || exit
	xz=$(sharing_slowdown xz -T2 -1 --block-size=128K -c few-numbers) || exit
	awk -v atomics="$atomics" -v xz="$xz" 'BEGIN {
		missed = atomics + 0 >= 5 || xz + 0 >= 5
		printf "%-16s %s on watched atomics (5%%), %s on xz (5%%)  %s\n", "c2c-slowdown", atomics, xz, missed ? "MISSED" : "met"
		exit missed
	}'
}
