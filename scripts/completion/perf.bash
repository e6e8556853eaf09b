# shellcheck shell=bash
# Completes perf's commands, subcommands, flags and events by asking the perf that is being run.

# Prints the candidates for the last of its arguments, which are the words from "perf" on.
_perf_candidates() {
	local perf=$1 command=${2-} previous=${*: -2:1} current=${*: -1} words
	if (($# == 2)); then
		if [[ $current == -* ]]; then "$perf" --list-opts; else "$perf" --list-cmds; fi
	elif [[ " ${*:1:$#-1} " == *' -- '* ]]; then
		# The rest is the measured command's.
		return
	elif [[ $command == help ]]; then
		"$perf" --list-cmds
	elif [[ $previous == -e || $previous == --event ]] && [[ $command != trace ]]; then
		# Only the last event of a list is being typed.
		for words in $("$perf" list --raw-dump); do echo "${current%"${current##*[,\{]}"}$words"; done
	elif [[ $current == -* ]]; then
		words=("$command")
		[[ " $("$perf" "$command" --list-cmds) " != *" $3 "* ]] || words+=("$3")
		"$perf" "${words[@]}" --list-opts
	elif (($# == 3)); then
		"$perf" "$command" --list-cmds
	fi
} 2>/dev/null </dev/null

_perf() {
	local words current
	# Split anew, since bash would break an event's name at its colon.
	read -ra words <<<"${COMP_LINE:0:COMP_POINT}"
	[[ ${COMP_LINE:COMP_POINT-1:1} != ' ' ]] || words+=('')
	current=${words[-1]}
	mapfile -t COMPREPLY < <(compgen -W "$(_perf_candidates "${words[@]}")" -- "$current")
	COMPREPLY=("${COMPREPLY[@]#"${current%"${current##*:}"}"}")
}

complete -o bashdefault -o default -F _perf perf
