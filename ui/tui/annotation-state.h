/* What the files of the annotation view share: annotation-view.c draws, annotation-keys.c acts. */
#pragma once

#include "ui/tui/annotation-view.h"

/* A line of the list: an instruction, or the source line above it. */
struct listed_line {
	u32 instruction;
	bool is_source;
};

struct annotation_view {
	struct view view;
	struct annotator *annotator;
	struct annotation_options *options;
	const struct report *report;
	struct annotation *annotation;
	VECTOR(struct listed_line) lines;
	/* By instruction: its line. */
	u32_vector line_of;
	/* The instructions that have samples, from the hottest. */
	u32_vector ranked;
	/* The jumps that were followed. */
	u32_vector trail;
	char *search;
	int bytes_width;
};

extern const struct binding annotation_bindings[];

static inline u32 selected_instruction(const struct annotation_view *self)
{
	return self->lines.items[MIN(self->view.selected, self->lines.count - 1)].instruction;
}

/* Makes the lines anew, with or without source, and keeps the selection where it is on screen. */
void annotation_view_list(struct annotation_view *self);
/* A line without its figures, label and arrows. */
void annotation_view_text(const struct annotation_view *self, size_t line, struct output *out);
