#include "util/machine/time-ranges.h"

#include <math.h>

#include "util/base/text.h"

static struct error *parse_seconds(char *text, struct time_range *range)
{
	const char *start = strsep(&text, ",");

	*range = (struct time_range){ 0, U64_MAX };
	if (*start)
		TRY(parse_duration(start, NSEC_PER_SEC, &range->first));
	if (text && *text)
		TRY(parse_duration(text, NSEC_PER_SEC, &range->last));
	return range->first > range->last ? error_new("it ends before it starts") : NULL;
}

static struct error *parse_percent(char *text, double *percent)
{
	text = text_trim(text);
	if (!text_ends_with(text, "%"))
		return error_new("'%s' is not a percentage", text);
	text[strlen(text) - 1] = '\0';
	return parse_double(text, percent);
}

static struct error *parse_share(char *text, struct time_range whole, struct time_range *range)
{
	double from = 0, to = 0;
	u64 slice = 1;

	if (strchr(text, '-')) {
		TRY(parse_percent(strsep(&text, "-"), &from));
		TRY(parse_percent(text, &to));
	} else {
		TRY(parse_percent(strsep(&text, "/"), &to));
		if (text)
			TRY(parse_u64(text, &slice));
		from = to * ((double)slice - 1);
		to *= slice;
	}
	if (from < 0 || from >= to || to > 100)
		return error_new("it does not lie between 0%% and 100%%");
	if (whole.last <= whole.first)
		return error_new("the recording does not store its time span; give START,STOP in "
				 "seconds, as 'perf script' shows them");

	long double percent = (whole.last - whole.first) / 100.0L;

	range->first = whole.first + (u64)roundl(from * percent);
	/* Neighbouring shares have no moment in common. */
	range->last = to == 100 ? whole.last : whole.first + (u64)roundl(to * percent) - 1;
	return NULL;
}

/* Makes "1.5, 2.5" one range and not two. */
static char *without_spaces_at_commas(const char *text)
{
	AUTO_FREE char *copy = xstrdup(text);
	char *joined = xstrdup(""), *rest = copy;

	while (rest) {
		AUTO_FREE char *before = joined;
		const char *piece = text_trim(strsep(&rest, ","));

		joined = xasprintf("%s%s%s", before, piece, rest ? "," : "");
	}
	return joined;
}

struct error *time_ranges_parse(struct time_ranges *times, const char *text,
				struct time_range whole)
{
	AUTO(string_list_release) struct string_list pieces = { 0 };
	bool has_shares = strchr(text, '%');
	/* With several commas, spaces are what parts one open-ended range from the next. */
	AUTO_FREE char *tidy = strchr(text, ',') == strrchr(text, ',')
				       ? without_spaces_at_commas(text)
				       : xstrdup(text);

	string_list_split(&pieces, tidy, has_shares ? "," : " \t");
	vector_for_each (piece, &pieces) {
		struct time_range *range = vector_add(&times->ranges);
		struct error *error = has_shares ? parse_share(*piece, whole, range)
						 : parse_seconds(*piece, range);

		TRY(error_wrap(error, "--time '%s'", text));
	}
	return NULL;
}

void time_ranges_release(struct time_ranges *times)
{
	vector_release(&times->ranges);
}
