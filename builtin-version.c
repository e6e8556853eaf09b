/* perf version: the upstream interface that this perf follows, and then its own release. */
#include "ui/command.h"
#include "util/base/version.h"

/* What tools ask of upstream's builds, under upstream's names. Every build of ours is the same. */
static const struct feature {
	const char *name;
	const char *macro;
	bool present;
} features[] = {
	{ "dwarf", "HAVE_DWARF_SUPPORT", true },
	{ "dwarf_getlocations", "HAVE_DWARF_GETLOCATIONS_SUPPORT", true },
	{ "syscall_table", "HAVE_SYSCALL_TABLE_SUPPORT", true },
	{ "libbfd", "HAVE_LIBBFD_SUPPORT", false },
	{ "debuginfod", "HAVE_DEBUGINFOD_SUPPORT", true },
	{ "libelf", "HAVE_LIBELF_SUPPORT", true },
	{ "libnuma", "HAVE_LIBNUMA_SUPPORT", false },
	{ "libperl", "HAVE_LIBPERL_SUPPORT", false },
	{ "libpython", "HAVE_LIBPYTHON_SUPPORT", false },
	{ "libslang", "HAVE_SLANG_SUPPORT", true },
	{ "libcrypto", "HAVE_LIBCRYPTO_SUPPORT", false },
	{ "libunwind", "HAVE_LIBUNWIND_SUPPORT", false },
	{ "libdw-dwarf-unwind", "HAVE_DWARF_SUPPORT", true },
	{ "libcapstone", "HAVE_LIBCAPSTONE_SUPPORT", true },
	{ "zlib", "HAVE_ZLIB_SUPPORT", true },
	{ "lzma", "HAVE_LZMA_SUPPORT", false },
	{ "get_cpuid", "HAVE_AUXTRACE_SUPPORT", false },
	{ "bpf", "HAVE_LIBBPF_SUPPORT", true },
	{ "aio", "HAVE_AIO_SUPPORT", true },
	{ "zstd", "HAVE_ZSTD_SUPPORT", true },
	{ "libpfm4", "HAVE_LIBPFM", true },
	{ "libtraceevent", "HAVE_LIBTRACEEVENT", true },
};

static struct error *run(struct invocation *call)
{
	bool build_options = verbosity > 0;
	const struct option options[] = {
		OPTION_FLAG(0, "build-options", &build_options,
			    "list what this perf is built with"),
	};

	TRY(options_parse_all(OPTION_TABLE("perf version [--build-options]", options),
			      &call->arguments));
	output_string(call->out, "perf version " PERF_VERSION "\n");
	for (size_t i = 0; build_options && i < ARRAY_SIZE(features); i++) {
		output_printf(call->out, "%22s: [ ", features[i].name);
		output_color(call->out, features[i].present ? COLOR_GREEN : COLOR_RED);
		output_string(call->out, features[i].present ? "on " : "OFF");
		output_color(call->out, COLOR_NONE);
		output_printf(call->out, " ]  # %s\n", features[i].macro);
	}
	return NULL;
}

const struct command version_command = {
	.name = "version",
	.summary = "Print the version of perf",
	.run = run,
};
