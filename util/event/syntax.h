/*
 * The grammar of -e, with no knowledge of which events exist:
 *
 *	list  = item {"," item}
 *	item  = event | [name] "{" event {"," event} "}" [":" modifiers]
 *	event = head [":" modifiers] | head "/" [term {"," term}] "/" [modifiers]
 *	head  = name [":" name] | "mem:" address ["/" length] [":" access]
 *	term  = name ["=" value]
 *
 * A tree owns copies of its words, but the text that it was read from must outlive it.
 */
#pragma once

#include "util/base/arena.h"
#include "util/base/error.h"
#include "util/base/vector.h"

struct word {
	/* NULL if the word is absent. */
	const char *text;
	/* The whole text, and the word's place in it. */
	const char *source;
	size_t offset;
};

struct term {
	struct word name;
	struct word value;
};

typedef VECTOR(struct term) term_vector;

struct event_syntax {
	/* All of it, as typed. */
	const char *text;
	struct word name;
	/* What follows the first colon. Only meaning can tell "cycles:u" from "system:event". */
	struct word suffix;
	/* Of a breakpoint, whose suffix is its address. */
	struct word length;
	struct word access;
	/* What stands between the slashes, or NULL if there are none. */
	const char *terms_text;
	term_vector terms;
	struct word modifiers;
};

struct group_syntax {
	/* Without them it holds one event, and what that stands for is not grouped. */
	bool has_braces;
	struct word name;
	VECTOR(struct event_syntax) events;
	struct word modifiers;
};

/* A zeroed tree is empty. */
struct syntax_tree {
	VECTOR(struct group_syntax) groups;
	struct arena words;
};

struct error *syntax_read(struct syntax_tree *tree, const char *text) MUST_CHECK;
void syntax_tree_release(struct syntax_tree *tree);
/* Appends bare terms, as sysfs defines an event. Their words are kept in `words`. */
struct error *syntax_read_terms(term_vector *terms, struct arena *words, const char *text)
	MUST_CHECK;

/* Adds lines to `error` that show the text and point at the word. NULL passes through. */
struct error *word_blame(struct word word, struct error *error) MUST_CHECK;
struct error *word_number(struct word word, u64 *number) MUST_CHECK;
