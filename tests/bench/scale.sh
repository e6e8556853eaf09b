# shellcheck shell=bash
# The rows that set this perf beside itself on larger recordings, for tests/bench/run.

CROWD=$ROOT/build/release/tests/tools/make-crowd
SCALE_FORMAT='%-16s %5.0f ns a sample in %4.0f MB, beside %4.0f ns in %4.0f MB: %.2fx the time (%sx)  %s\n'

# crowd_cost file|pipe RECORDING SAMPLES: prints report's CPU nanoseconds for each sample, and its
# kilobytes. Nothing is named, so that only reading counts.
crowd_cost() {
	local input=$2 piped=/dev/null
	[[ $1 == file ]] || input=- piped=$2
	/usr/bin/time -o usage -f '%U %S %M' "$OURS" report --stdio -g none -i "$input" \
		< <(cat "$piped") >/dev/null 2>stderr || die "report failed: $(<stderr)"
	awk -v samples="$3" '{ print ($1 + $2) * 1e9 / samples, $3 }' usage
}

# write_crowd file|pipe RECORDING SAMPLES CPUS PROCESSES DEPTH
write_crowd() {
	if [[ $1 == file ]]; then
		"$CROWD" "$2" /no/program "${@:3}"
	else
		"$CROWD" - /no/program "${@:3}" >"$2"
	fi
}

# scale_row NAME GOAL WAY SMALL LARGE: the last two are each the four numbers of write_crowd.
scale_row() {
	local small large
	[[ $1 =~ $PATTERN ]] || return 0
	make -s -C "$ROOT" "${CROWD#"$ROOT"/}" >/dev/null
	read -ra small <<<"$4"
	read -ra large <<<"$5"
	write_crowd "$3" small.crowd "${small[@]}"
	write_crowd "$3" large.crowd "${large[@]}"
	for _ in 1 2 3; do
		crowd_cost "$3" small.crowd "${small[0]}" >&3
		crowd_cost "$3" large.crowd "${large[0]}"
	done >large-costs 3>small-costs
	rm small.crowd large.crowd
	awk -v format="$SCALE_FORMAT" '{
		missed = $3 / $5 > $2
		printf format, $1, $3, $4 / 1024, $5, $6 / 1024, $3 / $5, $2, missed ? "MISSED" : "met"
		exit missed
	}' <<<"$1 $2 $(sort -n large-costs | sed -n 2p) $(sort -n small-costs | sed -n 2p)"
}

# A sample of 43 frames takes 408 bytes, so ten million make 4 GB.
scale_rows() {
	local missed=0
	scale_row scale-file 1.2 file '1000000 4 4 43' '10000000 4 4 43' || missed=1
	scale_row scale-pipe 1.2 pipe '1000000 4 4 43' '10000000 4 4 43' || missed=1
	scale_row scale-machine 1.2 file '10000000 4 4 24' '10000000 256 50000 24' || missed=1
	return $missed
}
