/* The keys that work in every view, and the help that lists them after a view's own. */
#pragma once

#include "ui/tui/view.h"

enum reaction view_take_key(struct view *view, int key);
