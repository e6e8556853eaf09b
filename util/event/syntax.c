#include "util/event/syntax.h"

#include <ctype.h>

#include "util/base/text.h"

#define SPACES " \t\r\n"
#define PUNCTUATION ",:/={}'\"" SPACES
/* How much of a long text is shown on each side of a fault. */
#define CONTEXT 36

struct scanner {
	const char *source;
	const char *next;
	struct arena *words;
};

struct error *word_blame(struct word word, struct error *error)
{
	if (!error)
		return NULL;

	size_t before = MIN(word.offset, CONTEXT), column = 0;
	const char *start = word.source + word.offset - before;
	AUTO_FREE char *shown = xstrndup(start, strnlen(start, before + CONTEXT));
	const char *opening = start > word.source ? "..." : "";
	AUTO_FREE char *message = error->message;

	for (size_t i = 0; shown[i]; i++) {
		if (iscntrl((u8)shown[i]))
			shown[i] = ' ';
		column += i < before && (shown[i] & 0xc0) != 0x80;
	}
	error->message =
		xasprintf("%s\n    %s%s%s\n    %*s^", message, opening, shown,
			  start[strlen(shown)] ? "..." : "", (int)(strlen(opening) + column), "");
	return error;
}

struct error *word_number(struct word word, u64 *number)
{
	return word_blame(word, parse_u64(word.text, number));
}

static char peek(struct scanner *in)
{
	in->next += strspn(in->next, SPACES);
	return *in->next;
}

static bool take(struct scanner *in, char wanted)
{
	if (peek(in) != wanted)
		return false;
	in->next++;
	return true;
}

static struct error *expected(const struct scanner *in, const char *what)
{
	struct word here = { .source = in->source, .offset = in->next - in->source };

	return word_blame(here, error_usage("expected %s", what));
}

static const char *copy_since(const struct scanner *in, const char *start)
{
	return text_trim(arena_string(in->words, start, in->next - start));
}

/* Absent if one of `enders` comes first. */
static struct word take_word(struct scanner *in, const char *enders)
{
	peek(in);

	const char *start = in->next;

	in->next += strcspn(start, enders);
	return (struct word){ in->next > start ? copy_since(in, start) : NULL, in->source,
			      start - in->source };
}

static struct error *read_word(struct scanner *in, const char *what, struct word *word)
{
	*word = take_word(in, PUNCTUATION);
	return word->text ? NULL : expected(in, what);
}

static struct error *read_value(struct scanner *in, struct word *value)
{
	char quote[] = { peek(in), '\0' };
	bool quoted = take(in, '\'') || take(in, '"');

	*value = take_word(in, quoted ? quote : ",/{}");
	if (!value->text)
		return expected(in, "a value");
	return !quoted || take(in, *quote) ? NULL : expected(in, "a closing quote");
}

static struct error *read_terms(struct scanner *in, term_vector *terms)
{
	do {
		struct term *term = vector_add(terms);

		TRY(read_word(in, "a term", &term->name));
		if (take(in, '='))
			TRY(read_value(in, &term->value));
	} while (take(in, ','));
	return NULL;
}

struct error *syntax_read_terms(term_vector *terms, struct arena *words, const char *text)
{
	struct scanner in = { text, text, words };

	TRY(read_terms(&in, terms));
	return peek(&in) ? expected(&in, "','") : NULL;
}

/* After the first slash. */
static struct error *read_slashed_terms(struct scanner *in, struct event_syntax *event)
{
	const char *start = in->next;

	if (peek(in) != '/')
		TRY(read_terms(in, &event->terms));
	event->terms_text = copy_since(in, start);
	if (!take(in, '/'))
		return expected(in, "',' or a closing '/'");
	event->modifiers = take_word(in, PUNCTUATION);
	return NULL;
}

static struct error *read_modifiers(struct scanner *in, struct word *modifiers)
{
	return !modifiers->text && take(in, ':') ? read_word(in, "modifiers", modifiers) : NULL;
}

/* After "mem:". A slash may also open terms, and a colon modifiers. */
static struct error *read_breakpoint(struct scanner *in, struct event_syntax *event)
{
	TRY(read_word(in, "an address", &event->suffix));
	if (peek(in) == '/' && isdigit((u8)in->next[1]) && take(in, '/'))
		event->length = take_word(in, PUNCTUATION);
	if (peek(in) == ':' && strspn(in->next + 1, "rwx") && take(in, ':'))
		event->access = take_word(in, PUNCTUATION);
	return NULL;
}

static struct error *read_event(struct scanner *in, struct event_syntax *event)
{
	const char *start = in->next;

	event->name = take_word(in, PUNCTUATION);
	if (!event->name.text)
		return expected(in, "an event");
	if (take(in, ':')) {
		if (!strcmp(event->name.text, "mem"))
			TRY(read_breakpoint(in, event));
		else
			TRY(read_word(in, "modifiers or a tracepoint", &event->suffix));
	}
	if (take(in, '/'))
		TRY(read_slashed_terms(in, event));
	TRY(read_modifiers(in, &event->modifiers));
	event->text = copy_since(in, start);
	return NULL;
}

static struct error *read_item(struct scanner *in, struct group_syntax *group)
{
	struct scanner ahead = *in;
	struct word name = take_word(&ahead, PUNCTUATION);

	if (!take(&ahead, '{'))
		return read_event(in, vector_add(&group->events));
	*in = ahead;
	group->has_braces = true;
	group->name = name;
	do
		TRY(read_event(in, vector_add(&group->events)));
	while (take(in, ','));
	if (!take(in, '}'))
		return expected(in, "',' or a closing '}'");
	return read_modifiers(in, &group->modifiers);
}

struct error *syntax_read(struct syntax_tree *tree, const char *text)
{
	struct scanner in = { text, text, &tree->words };

	do
		TRY(read_item(&in, vector_add(&tree->groups)));
	while (take(&in, ','));
	return peek(&in) ? expected(&in, "',' or the end") : NULL;
}

void syntax_tree_release(struct syntax_tree *tree)
{
	vector_for_each (group, &tree->groups) {
		vector_for_each (event, &group->events)
			vector_release(&event->terms);
		vector_release(&group->events);
	}
	vector_release(&tree->groups);
	arena_release(&tree->words);
}
