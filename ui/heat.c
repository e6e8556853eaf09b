#include "ui/heat.h"

void heat_begin(struct output *out, double percent)
{
	if (percent > WARM_PERCENT)
		output_color(out, percent >= HOT_PERCENT ? COLOR_RED : COLOR_GREEN);
}

void heat_end(struct output *out, double percent)
{
	if (percent > WARM_PERCENT)
		output_color(out, COLOR_NONE);
}

void percent_print(struct output *out, double percent, int width)
{
	heat_begin(out, percent);
	output_printf(out, "%*.2f%%", MAX(width - 1, 0), percent);
	heat_end(out, percent);
}
