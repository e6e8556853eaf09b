/* The picture is whole without its script, which only adds zoom and search. */
#include <math.h>

#include "ui/graph/flame.h"
#include "util/base/escape.h"
#include "util/export/flame-layout.h"

#define WIDTH 1200
#define MARGIN 10
#define ROW 17
#define HEAD 56
#define FOOT 44
#define LEAST_SHARE 0.0002
#define SHADES 4
#define NARROWEST_LABEL 24

static void draw_head(struct output *out, const struct flame_profile *profile, u32 height)
{
	output_printf(out,
		      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		      "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%u\" "
		      "viewBox=\"0 0 %d %u\">\n"
		      "<style><![CDATA[\n%s%s]]></style>\n"
		      "<rect id=\"paper\" width=\"100%%\" height=\"100%%\"/>\n"
		      "<text id=\"heading\" x=\"%d\" y=\"22\">",
		      WIDTH, height, WIDTH, height, flame_colors_css, flame_svg_css, MARGIN);
	escape_xml(out, profile->title);
	output_string(out, ": ");
	escape_xml(out, flame_string(profile, profile->events.items[0].name));
	output_printf(out, "</text>\n<text id=\"search\" x=\"%d\" y=\"22\"/>\n", WIDTH - MARGIN);
}

static void draw_key(struct output *out, u32 place, const char *name)
{
	u32 x = MARGIN + place * 90;

	output_printf(out,
		      "<rect class=\"%s\" x=\"%u\" y=\"34\" width=\"11\" height=\"11\"/>"
		      "<text x=\"%u\" y=\"44\">%s</text>\n",
		      name, x, x + 16, name);
}

static void draw_legend(struct output *out, const struct flame_profile *profile)
{
	static const char *const changes[] = { "grew", "shrank", "same" };

	if (profile->has_baseline)
		for (u32 i = 0; i < ARRAY_SIZE(changes); i++)
			draw_key(out, i, changes[i]);
	else
		for (u32 kind = 0; kind <= FLAME_CUT; kind++)
			draw_key(out, kind, flame_kind_name(kind));
}

static void draw_title(struct output *out, const struct flame_profile *profile,
		       const struct flame_rectangle *box)
{
	struct flame_function function = flame_function_at(profile, box->function);
	const char *object = flame_string(profile, function.object);

	output_string(out, "<title>");
	escape_xml(out, flame_string(profile, function.name));
	output_printf(out, " (%llu sample%s, %.2f%%", box->samples, box->samples == 1 ? "" : "s",
		      100 * box->share);
	if (profile->has_baseline)
		output_printf(out, ", was %.2f%%%s", 100 * box->old_share,
			      box->has_changed ? "" : ", within noise");
	output_printf(out, ") %s%s", flame_kind_name(function.kind), *object ? " in " : "");
	escape_xml(out, object);
	output_string(out, "</title>");
}

/* A box is an <svg> of its own, which clips its label. */
static void draw_box(struct output *out, const struct flame_profile *profile,
		     const struct flame_layout *layout, const struct flame_rectangle *box)
{
	struct flame_function function = flame_function_at(profile, box->function);
	const char *name = flame_string(profile, function.name);
	const char *color = flame_kind_name(function.kind);
	double strength = 1 - 0.08 * (hash_bytes(0, name, strlen(name)) % SHADES);
	double change = box->share - box->old_share;

	if (profile->has_baseline) {
		color = !box->has_changed ? "same" : change > 0 ? "grew" : "shrank";
		strength = box->has_changed ? 0.4 + 0.6 * fabs(change) / layout->widest_change : 1;
	}
	output_printf(out, "<svg x=\"%.4f%%\" y=\"%u\" width=\"%.4f%%\" height=\"%d\"%s>",
		      100 * box->start, (layout->depth - box->depth) * ROW, 100 * box->share, ROW,
		      box->share * WIDTH < NARROWEST_LABEL ? " class=\"narrow\"" : "");
	draw_title(out, profile, box);
	output_printf(out,
		      "<rect class=\"%s\" width=\"100%%\" height=\"%d\" fill-opacity=\"%.2f\"/>"
		      "<text x=\"3\" y=\"12\">",
		      color, ROW, strength);
	escape_xml(out, name);
	output_string(out, "</text></svg>\n");
}

void flame_draw_svg(struct output *out, const struct flame_profile *profile)
{
	double least_share = fmax(profile->least_share, LEAST_SHARE);
	AUTO(flame_layout_release) struct flame_layout layout = flame_lay_out(profile, least_share);
	u32 bottom = HEAD + (layout.depth + 1) * ROW;

	draw_head(out, profile, bottom + FOOT);
	draw_legend(out, profile);
	output_printf(out, "<svg id=\"boxes\" x=\"%d\" y=\"%d\" width=\"%d\">\n", MARGIN, HEAD,
		      WIDTH - 2 * MARGIN);
	vector_for_each (box, &layout.rectangles)
		draw_box(out, profile, &layout, box);
	output_printf(out, "</svg>\n<text id=\"details\" x=\"%d\" y=\"%u\"/>\n", MARGIN,
		      bottom + 18);
	if (layout.omits_calls)
		output_printf(out,
			      "<text id=\"note\" x=\"%d\" y=\"%u\">Calls below %g%% are not "
			      "drawn; their callers include them.</text>\n",
			      MARGIN, bottom + 36, 100 * least_share);
	output_printf(out, "<script><![CDATA[\n%s]]></script>\n</svg>\n", flame_svg_js);
}
