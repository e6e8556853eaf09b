/*
 * A thread that does one job whenever it is asked to. Between worker_start() and worker_wait() the
 * job's data is the worker's, and at all other times the owner's, so neither needs a lock.
 */
#pragma once

struct worker;

/* NULL if there is no second CPU to gain by, or no thread to be had: do the job yourself. */
struct worker *worker_new(void (*job)(void *state), void *state);
/* It waits for a job in progress. */
void worker_free(struct worker *worker);

void worker_start(struct worker *worker);
/* Returns at once if no job was started. */
void worker_wait(struct worker *worker);
