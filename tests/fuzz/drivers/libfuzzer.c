/* libFuzzer's way into $FUZZ_TARGET. It first writes the folder "seeds" and the file "words". */
#include "tests/fuzz/target.h"
#include "util/base/file.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size);

static const struct fuzz_target *target;

static void save_seeds(const seed_list *seeds)
{
	if (!succeeded(directory_create("seeds", 0700)))
		abort();
	for (size_t i = 0; i < seeds->count; i++) {
		AUTO_FREE char *path = xasprintf("seeds/%zu", i);

		save_bytes(path, seeds->items[i].bytes, seeds->items[i].size);
	}
}

static void save_words(const char *text)
{
	AUTO(string_list_release) struct string_list words = { 0 };
	AUTO(output_release) struct output out = { 0 };

	output_printf(&out, "# %s\n", target->name);
	string_list_split(&words, text, " ");
	vector_for_each (word, &words) {
		output_char(&out, '"');
		for (const char *letter = *word; *letter; letter++)
			output_printf(&out, "\\x%02x", (u8)*letter);
		output_string(&out, "\"\n");
	}
	save_bytes("words", out.bytes, out.size);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the type is libFuzzer's. */
int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	AUTO(seed_list_release) seed_list seeds = { 0 };

	target = fuzz_start(getenv("FUZZ_TARGET"), &seeds);
	save_seeds(&seeds);
	save_words(target->words ?: "");
	return 0;
}

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size)
{
	fuzz_run(target, bytes, size);
	return 0;
}
