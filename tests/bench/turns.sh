# shellcheck shell=bash
# A machine's speed drifts from second to second, so what is compared runs in short turns.

TURNS=9
LONGEST_REPEATED=4

# Prints the median of the numbers on stdin, and the two between which it lies with 95% confidence.
median_and_bounds() {
	sort -g | awk '{ value[NR] = $1 }
		END {
			outer = int((NR + 1) / 2 - 0.98 * sqrt(NR))
			if (outer < 1) outer = 1
			print value[int((NR + 1) / 2)], value[outer], value[NR + 1 - outer]
		}'
}

median() { median_and_bounds | cut -d ' ' -f 1; }

# cost_in_turns A B FILE: by how much column A of the turns exceeds column B, as "2.8% (1.9 to 3.9)".
cost_in_turns() {
	awk -v a="$1" -v b="$2" '!($a + 0 > 0 && $b + 0 > 0) { exit 1 }' "$3" || die "a turn failed; see $PWD/$3"
	awk -v a="$1" -v b="$2" '{ print 100 * ($a / $b - 1) }' "$3" | median_and_bounds |
		awk '{ printf "%.1f%% (%.1f to %.1f)\n", $1, $2, $3 }'
}

# Prints the seconds and the peak kilobytes of one run, which also warms the caches.
first_run() {
	/usr/bin/time -o usage -f '%e %M' "$@" >/dev/null 2>stderr || die "$* failed: $(<stderr)"
	cat usage
}

# time_of SECONDS COMMAND: of a command, quoted as one word, whose first run took that long. If that
# was so long that caches and drift do not matter, it is not run again.
time_of() {
	((${1%.*} < LONGEST_REPEATED)) || { echo "$1" && return; }
	hyperfine --shell none --runs $((1 + 10 / (10#${1/./} + 1))) --export-csv times -n run "$2" \
		>stderr 2>&1 || die "$2 failed: $(<stderr)"
	awk -F, 'END { print $4 }' times
}

# measure_in_turns OURS... -- THEIRS...: prints the median seconds and the peak kilobytes of each.
measure_in_turns() {
	local ours=() our_first their_first
	while [[ $1 != -- ]]; do
		ours+=("$1")
		shift
	done
	shift
	their_first=$(first_run "$@")
	our_first=$(first_run "${ours[@]}")
	for _ in $(seq "$TURNS"); do
		time_of "${their_first% *}" "${*@Q}" >&3
		time_of "${our_first% *}" "${ours[*]@Q}"
	done >our-times 3>their-times
	echo "$(median <our-times) ${our_first#* } $(median <their-times) ${their_first#* }"
}
