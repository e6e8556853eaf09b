#include "util/symbol/jit-map.h"

#include <errno.h>

#include "util/base/file.h"
#include "util/base/path.h"
#include "util/base/text-file.h"
#include "util/symbol/hex-field.h"

struct error *jit_map_read(const char *path, bool force, struct symbol_table *table, char **text)
{
	AUTO_CLOSE int fd = -1;
	struct line_reader lines;
	struct stat status;
	size_t size;
	struct error *error = path_open_owned(path, force, &fd, &status);

	if (error && error->code == ENOENT)
		return error_advise(
			error, "have the runtime write it, as node does with --perf-basic-prof");
	TRY(error);
	TRY(fd_read_all(fd, path, text, &size));
	TRY(text_file_lines(path, *text, size, &lines));
	for (char *line; (line = line_reader_next(&lines));) {
		/* Code that is compiled later takes the place of code that was thrown away. */
		struct symbol_entry entry = { .precedence = lines.number };

		if (!take_hex_field(&line, &entry.symbol.start) ||
		    !take_hex_field(&line, &entry.symbol.size) || !entry.symbol.size)
			continue;
		entry.symbol.name = line;
		symbol_table_add(table, entry);
	}
	if (!table->entries.count && size)
		return error_new("'%s' has no line of the form 'START SIZE NAME', in hexadecimal",
				 path);
	return NULL;
}
