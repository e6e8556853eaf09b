#include "util/base/worker.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

#include "util/base/memory.h"

struct worker {
	/* NULL tells the thread to end. */
	void (*job)(void *state);
	void *state;
	pthread_t thread;
	sem_t started;
	sem_t finished;
	bool is_busy;
};

static void *serve(void *argument)
{
	struct worker *worker = argument;

	while (!TEMP_FAILURE_RETRY(sem_wait(&worker->started)) && worker->job) {
		worker->job(worker->state);
		sem_post(&worker->finished);
	}
	return NULL;
}

static bool has_one_cpu(void)
{
	cpu_set_t cpus;

	return !sched_getaffinity(0, sizeof(cpus), &cpus) && CPU_COUNT(&cpus) == 1;
}

struct worker *worker_new(void (*job)(void *state), void *state)
{
	AUTO_FREE struct worker *worker = NEW(struct worker);

	worker->job = job;
	worker->state = state;
	sem_init(&worker->started, false, 0);
	sem_init(&worker->finished, false, 0);
	if (has_one_cpu() || pthread_create(&worker->thread, NULL, serve, worker))
		return NULL;
	return TAKE(worker);
}

void worker_free(struct worker *worker)
{
	if (!worker)
		return;
	worker_wait(worker);
	worker->job = NULL;
	sem_post(&worker->started);
	pthread_join(worker->thread, NULL);
	free(worker);
}

void worker_start(struct worker *worker)
{
	worker->is_busy = true;
	sem_post(&worker->started);
}

void worker_wait(struct worker *worker)
{
	if (worker->is_busy)
		TEMP_FAILURE_RETRY(sem_wait(&worker->finished));
	worker->is_busy = false;
}
