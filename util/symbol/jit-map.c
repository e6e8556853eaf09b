#include "util/symbol/jit-map.h"

#include "util/base/file.h"
#include "util/symbol/hex-field.h"

struct error *jit_map_read(const char *path, bool force, struct symbol_table *table, char **text)
{
	AUTO_CLOSE int fd = -1;
	struct stat status;

	TRY(error_advise(file_open_regular(path, &fd, &status),
			 "have the runtime write it, as node does with --perf-basic-prof"));
	if (!force)
		TRY(error_advise(file_check_owner(path, &status), "use -f to read it anyway"));
	TRY(fd_read_all(fd, path, text, NULL));

	/* Lines that end in CR alone. */
	if (!strchr(*text, '\n'))
		for (char *end = *text; (end = strchr(end, '\r'));)
			*end = '\n';

	struct line_reader lines = line_reader_over(*text);

	for (char *line; (line = line_reader_next(&lines));) {
		/* Code that is compiled later takes the place of code that was thrown away. */
		struct symbol_entry entry = { .precedence = lines.number };

		if (!take_hex_field(&line, &entry.symbol.start) ||
		    !take_hex_field(&line, &entry.symbol.size) || !entry.symbol.size)
			continue;
		entry.symbol.name = line;
		symbol_table_add(table, entry);
	}
	if (!table->entries.count && status.st_size)
		return error_new("'%s' has no line of the form 'START SIZE NAME', in hexadecimal",
				 path);
	return NULL;
}
