#include "util/symbol/source-text.h"

#include "util/base/file.h"
#include "util/base/message.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct source_text {
	char *bytes;
	VECTOR(const char *) lines;
};

static struct error *read_lines(const char *path, struct source_text *text)
{
	AUTO_CLOSE int fd = -1;
	struct stat status;

	TRY(file_open_regular(path, &fd, &status));
	TRY(fd_read_all(fd, path, &text->bytes, NULL));

	char *rest = text->bytes + (text_after(text->bytes, BYTE_ORDER_MARK) ? 3 : 0);

	while (rest && *rest) {
		char *line = strsep(&rest, "\n");

		if (text_ends_with(line, "\r"))
			line[strlen(line) - 1] = '\0';
		vector_push(&text->lines, line);
	}
	return NULL;
}

const char *source_texts_line(struct source_texts *texts, struct source_line line)
{
	if (!line.file)
		return NULL;

	struct source_text *text = map_get(&texts->files, (uintptr_t)line.file);

	if (!text) {
		text = NEW(struct source_text);
		map_put(&texts->files, (uintptr_t)line.file, text);

		OWNED(error) error = read_lines(line.file, text);

		if (error)
			message_debug("no source text: %s", error->message);
	}
	return line.number - 1 < text->lines.count ? text->lines.items[line.number - 1] : NULL;
}

void source_texts_release(struct source_texts *texts)
{
	vector_for_each (entry, &texts->files.entries) {
		struct source_text *text = entry->value;

		vector_release(&text->lines);
		free(text->bytes);
		free(text);
	}
	map_release(&texts->files);
}
