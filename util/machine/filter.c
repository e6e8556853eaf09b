#include "util/machine/filter.h"

void sample_filter_release(struct sample_filter *filter)
{
	string_list_release(&filter->comms);
	string_list_release(&filter->objects);
	string_list_release(&filter->symbols);
	id_set_release(&filter->pids);
	id_set_release(&filter->tids);
	id_set_release(&filter->cpus);
	id_set_release(&filter->parallelism);
}
