# shellcheck shell=bash

test_every_spelling_prints_the_version() {
	for spelling in version --version -v; do
		assert_equal "$(perf "$spelling")" 'perf version 6.12.0-r0.1.0'
	done
}

test_every_spelling_prints_the_build_options() {
	perf version --build-options >expected
	assert_matches expected '^ +zstd: \[ on  \]  # HAVE_ZSTD_SUPPORT$'
	perf -vv >actual
	assert_same_files expected actual
	perf --version --build-options >actual
	assert_same_files expected actual
}

test_build_options_are_laid_out_as_upstreams() {
	need_upstream
	lines() { grep -E ' (libelf|zstd|libperl):' | sed 's/OFF/on /'; }
	upstream version --build-options | lines >expected
	perf version --build-options | lines >actual
	assert_same_files expected actual
}

test_a_library_is_on_exactly_if_it_is_linked_or_loaded() {
	perf -vv >options
	for pair in libelf:elf zlib:z zstd:zstd libtraceevent:traceevent libslang:slang \
		libcapstone:capstone bpf:bpf libpfm4:pfm libunwind:unwind dwarf:dw debuginfod:debuginfod; do
		state=OFF
		if grep -qaP "\x00lib${pair#*:}\.so" "$PERF"; then state=on; fi
		assert_matches options "^ *${pair%:*}: \[ $state"
	done
}
