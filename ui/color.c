#include <unistd.h>

#include "ui/command.h"

enum color_choice {
	COLOR_NEVER,
	COLOR_ON_TERMINAL,
	COLOR_ALWAYS,
};

static struct error *parse_choice(void *value, const char *text)
{
	enum color_choice *choice = value;
	bool wanted = strcasecmp(text, "never");

	if (!strcasecmp(text, "always"))
		*choice = COLOR_ALWAYS;
	else if (!wanted || !strcasecmp(text, "auto") || succeeded(parse_bool(text, &wanted)))
		*choice = wanted ? COLOR_ON_TERMINAL : COLOR_NEVER;
	else
		return error_new("'%s' is not auto, always or never", text);
	return NULL;
}

static bool shows_color(int fd)
{
	const char *no_color = getenv("NO_COLOR"), *terminal = getenv("TERM");

	return isatty(fd) && !(no_color && *no_color) && terminal && strcmp(terminal, "dumb");
}

struct error *choose_colors(struct output *out, const struct config *config)
{
	enum color_choice choice = COLOR_ON_TERMINAL;
	struct error *error = config_apply(config, "color.ui", parse_choice, &choice);

	out->color =
		choice == COLOR_ALWAYS || (choice == COLOR_ON_TERMINAL && shows_color(out->fd));
	return error;
}

struct error *option_parse_color(void *value, const char *text)
{
	struct output *out = value;

	if (!text || !strcmp(text, "always"))
		out->color = true;
	else if (!strcmp(text, "never"))
		out->color = false;
	else if (strcmp(text, "auto"))
		return error_new("'%s' is none of always, never and auto", text);
	return NULL;
}
