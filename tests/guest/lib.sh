# shellcheck shell=bash
# What a guest test may use: all of tests/lib.sh, and these. A test runs as root.

# shellcheck source=tests/lib.sh
. "$ROOT/tests/lib.sh"

# The host has compiled the workload, having found this call by its text: give it a line of its own,
# with no variables or quotes.
build_workload() { cp "/share/workloads/$*/$1" .; }

# as_user [SETPRIV_FLAG...] COMMAND...: runs it as "user", uid 1000.
as_user() { setpriv --reuid 1000 --regid 1000 --clear-groups "$@"; }

# set_kernel NAME VALUE: sets kernel.NAME. The runner restores the settings that it lists.
set_kernel() { echo "$2" >"/proc/sys/kernel/$1"; }
