# shellcheck shell=bash
# The rows that set this perf beside itself on larger recordings, for tests/bench/run.

CROWD=$ROOT/build/release/tests/tools/make-crowd
SCALE_FORMAT='%-16s %5.0f ns a sample in %4.0f MB, beside %4.0f ns in %4.0f MB: %.2fx the time (%sx)  %s\n'

# crowd_cost file|pipe SAMPLES CPUS PROCESSES DEPTH: prints the least CPU nanoseconds for each sample
# in three runs of report, and its kilobytes. Nothing is named, so that only reading counts.
crowd_cost() {
	local way=$1 samples=$2 target=crowd.data
	shift
	[[ $way == file ]] || target=-
	"$CROWD" "$target" /no/program "$@" >crowd.pipe
	for _ in 1 2 3; do
		/usr/bin/time -o usage -f '%U %S %M' "$OURS" report --stdio -g none -i "$target" \
			< <(cat crowd.pipe) >/dev/null 2>stderr || die "report failed: $(<stderr)"
		awk -v samples="$samples" '{ print ($1 + $2) * 1e9 / samples, $3 }' usage
	done | sort -n | head -n 1
	rm -f crowd.data crowd.pipe
}

# scale_row NAME GOAL WAY SMALL LARGE: the last two are each the four numbers of crowd_cost.
scale_row() {
	local small large
	[[ $1 =~ $PATTERN ]] || return 0
	make -s -C "$ROOT" "${CROWD#"$ROOT"/}" >/dev/null
	# shellcheck disable=SC2086
	small=$(crowd_cost "$3" $4) large=$(crowd_cost "$3" $5)
	awk -v format="$SCALE_FORMAT" '{
		missed = $3 / $5 > $2
		printf format, $1, $3, $4 / 1024, $5, $6 / 1024, $3 / $5, $2, missed ? "MISSED" : "met"
		exit missed
	}' <<<"$1 $2 $large $small"
}

# A sample of 43 frames takes 408 bytes, so ten million make 4 GB.
scale_rows() {
	local missed=0
	scale_row scale-file 1.2 file '1000000 4 4 43' '10000000 4 4 43' || missed=1
	scale_row scale-pipe 1.2 pipe '1000000 4 4 43' '10000000 4 4 43' || missed=1
	scale_row scale-machine 1.2 file '10000000 4 4 24' '10000000 256 50000 24' || missed=1
	return $missed
}
