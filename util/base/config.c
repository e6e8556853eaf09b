#include "util/base/config.h"

#include <errno.h>

#include "util/base/file.h"

static struct error *read_file(struct config *config, const char *path)
{
	AUTO_FREE char *contents = NULL;
	OWNED(error) error = file_read_all(path, &contents, NULL);

	if (error)
		return error->code == ENOENT ? NULL : TAKE(error);

	struct line_reader lines = line_reader_over(contents);
	const char *section = NULL;

	for (char *line; (line = line_reader_next(&lines));) {
		if (*line == '#' || *line == ';')
			continue;
		if (*line == '[' && text_ends_with(line, "]")) {
			line[strlen(line) - 1] = '\0';
			section = text_trim(line + 1);
			continue;
		}

		const char *name = text_trim(strsep(&line, "="));

		if (!section)
			return error_new("%s:%u: '%s' comes before any [section]", path,
					 lines.number, name);
		vector_push(&config->entries,
			    (struct config_entry){
				    .name = xasprintf("%s.%s", section, name),
				    .value = xstrdup(line ? text_trim(line) : "true"),
				    .origin = xasprintf("%s:%u", path, lines.number),
			    });
	}
	return NULL;
}

struct error *config_load(struct config *config)
{
	const char *only = getenv("PERF_CONFIG"), *home = getenv("HOME");

	if (only)
		return read_file(config, only);
	TRY(read_file(config, "/etc/perfconfig"));
	if (!home)
		return NULL;

	AUTO_FREE char *path = xasprintf("%s/.perfconfig", home);

	return read_file(config, path);
}

void config_release(struct config *config)
{
	vector_for_each (entry, &config->entries) {
		free(entry->name);
		free(entry->value);
		free(entry->origin);
	}
	vector_release(&config->entries);
}

static const struct config_entry *find_entry(const struct config *config, const char *name)
{
	for (size_t i = config->entries.count; i--;)
		if (!strcasecmp(config->entries.items[i].name, name))
			return &config->entries.items[i];
	return NULL;
}

const char *config_get(const struct config *config, const char *name)
{
	const struct config_entry *entry = find_entry(config, name);

	return entry ? entry->value : NULL;
}

struct error *config_apply(const struct config *config, const char *name, option_parser *parse,
			   void *value)
{
	const struct config_entry *entry = find_entry(config, name);

	return entry ? error_wrap(parse(value, entry->value), "%s: %s", entry->origin, name) : NULL;
}

static struct error *parse_bool_setting(void *value, const char *text)
{
	return parse_bool(text, value);
}

struct error *config_apply_bool(const struct config *config, const char *name, bool *value)
{
	return config_apply(config, name, parse_bool_setting, value);
}
