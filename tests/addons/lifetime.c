// Probes of finalizers, threads and shutting down, built for the default version of the API.

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#include "probe.h"

static void print(const char *line) { dprintf(STDOUT_FILENO, "%s\n", line); }

static void call_back(napi_env env, napi_value function, napi_value argument) {
  napi_call_function(env, function, function, 1, &argument, NULL);
}

// Finalizers

enum { WRAPPED, ADDED, EXTERNAL, BUFFER, REMOVED, DELETED, KINDS };
static int finalized[KINDS];

static void tally(napi_env env, void *data, void *kind) {
  napi_value object;
  finalized[(intptr_t)kind] += napi_create_object(env, &object) == napi_ok;
  free(data);
}

PROBE(make_garbage) {
  napi_value it;
  napi_ref reference;
  napi_create_object(env, &it);
  CHECK(napi_wrap(env, it, NULL, tally, (void *)REMOVED, NULL));
  CHECK(napi_remove_wrap(env, it, NULL));
  CHECK(napi_wrap(env, it, NULL, tally, (void *)WRAPPED, NULL));
  CHECK(napi_add_finalizer(env, it, NULL, tally, (void *)ADDED, NULL));
  CHECK(napi_add_finalizer(env, it, NULL, tally, (void *)DELETED, &reference));
  CHECK(napi_delete_reference(env, reference));
  CHECK(napi_create_external(env, NULL, tally, (void *)EXTERNAL, &it));
  CHECK(napi_create_external_buffer(env, 1 << 16, calloc(1, 1 << 16), tally, (void *)BUFFER, &it));
}

PROBE(finalized_kinds) {
  for (int kind = 0; kind < KINDS; kind++) SAY_NUMBER(finalized[kind] > 0);
}

enum { REFERENCES = 20 };
static napi_ref references[2][REFERENCES];

PROBE(make_references) {
  napi_value it;
  for (int index = 0; index < 2 * REFERENCES; index++) {
    napi_create_object(env, &it);
    napi_create_reference(env, it, index % 2, &references[index % 2][index / 2]);
  }
  CHECK(napi_create_reference(env, number(env, 1), 1, &(napi_ref){0}));
}

// Whether any weak reference was cleared, and whether any strong one was.
PROBE(cleared_references) {
  for (int count = 0; count < 2; count++) {
    napi_value it = report;
    for (int index = 0; index < REFERENCES && it; index++) napi_get_reference_value(env, references[count][index], &it);
    SAY_NUMBER(!it);
  }
}

// Async work

typedef struct {
  napi_async_work work;
  napi_ref callback;
  int runs, wanted;
} Job;

static atomic_bool is_gate_open;
static atomic_int started;

static void execute(napi_env env, void *data) {
  started++;
  while (!is_gate_open) usleep(500);
  ((Job *)data)->runs++;
}

static void complete(napi_env env, napi_status status, void *data) {
  Job *job = data;
  if (status == napi_ok && job->runs < job->wanted) return (void)napi_queue_async_work(env, job->work);
  napi_value callback;
  napi_get_reference_value(env, job->callback, &callback);
  napi_delete_reference(env, job->callback);
  napi_delete_async_work(env, job->work);
  call_back(env, callback, status == napi_ok ? number(env, job->runs) : text(env, "cancelled"));
  free(job);
}

static Job *start(napi_env env, napi_value callback, int wanted) {
  Job *job = calloc(1, sizeof *job);
  job->wanted = wanted;
  napi_create_reference(env, callback, 1, &job->callback);
  napi_create_async_work(env, NULL, text(env, "job"), execute, complete, job, &job->work);
  napi_queue_async_work(env, job->work);
  return job;
}

PROBE(work) {
  is_gate_open = true;
  start(env, a, integer(env, b));
}

// Fills the pool's four threads, so that a fifth job has to wait.
PROBE(cancel) {
  Job *jobs[5];
  is_gate_open = false;
  started = 0;
  for (int index = 0; index < 5; index++) {
    jobs[index] = start(env, a, 1);
    while (index < 4 && started <= index) usleep(500);
  }
  SAY_NUMBER(napi_cancel_async_work(env, jobs[0]->work));
  SAY_NUMBER(napi_cancel_async_work(env, jobs[4]->work));
  is_gate_open = true;
}

// Thread-safe functions

enum { THREADS = 3, CALLS = 500 };
static pthread_t threads[THREADS];
static int undelivered;

static void deliver(napi_env env, napi_value function, void *context, void *data) {
  if (env) call_back(env, function, number(env, (intptr_t)data));
  else undelivered++;
}

static void *produce(void *function) {
  for (intptr_t call = 1; call <= CALLS; call++) napi_call_threadsafe_function(function, (void *)call, napi_tsfn_blocking);
  napi_release_threadsafe_function(function, napi_tsfn_release);
  return NULL;
}

static void report_end(napi_env env, void *reference, void *joins) {
  for (int index = 0; joins && index < THREADS; index++) pthread_join(threads[index], NULL);
  napi_value callback;
  napi_get_reference_value(env, reference, &callback);
  napi_delete_reference(env, reference);
  call_back(env, callback, number(env, 0));
}

static napi_threadsafe_function make(napi_env env, napi_value each, napi_value end, void *joins, bool delivers) {
  napi_threadsafe_function function;
  napi_ref reference;
  napi_create_reference(env, end, 1, &reference);
  napi_create_threadsafe_function(env, each, NULL, text(env, "queue"), joins ? 1 : 2, 1, reference, report_end, joins,
                                  delivers ? deliver : NULL, &function);
  return function;
}

PROBE(stream) {
  napi_threadsafe_function function = make(env, a, b, threads, true);
  for (int index = 0; index < THREADS; index++) {
    napi_acquire_threadsafe_function(function);
    pthread_create(&threads[index], NULL, produce, function);
  }
  napi_release_threadsafe_function(function, napi_tsfn_release);
}

PROBE(call_twice) {
  napi_threadsafe_function function = make(env, a, b, NULL, integer(env, c));
  SAY_NUMBER(napi_unref_threadsafe_function(env, function));
  SAY_NUMBER(napi_ref_threadsafe_function(env, function));
  for (intptr_t call = 1; call <= 3; call++) SAY_NUMBER(napi_call_threadsafe_function(function, (void *)call, napi_tsfn_nonblocking));
  SAY_NUMBER(napi_release_threadsafe_function(function, napi_tsfn_release));
  SAY_NUMBER(napi_release_threadsafe_function(function, napi_tsfn_release));
}

PROBE(abort_queue) {
  napi_threadsafe_function function = make(env, a, b, NULL, true);
  void *context = report;
  SAY_NUMBER(napi_get_threadsafe_function_context(function, &context)), SAY_NUMBER(context == NULL);
  SAY_NUMBER(napi_acquire_threadsafe_function(function));
  SAY_NUMBER(napi_call_threadsafe_function(function, NULL, napi_tsfn_nonblocking));
  SAY_NUMBER(napi_release_threadsafe_function(function, napi_tsfn_abort));
  SAY_NUMBER(napi_acquire_threadsafe_function(function));
  SAY_NUMBER(napi_call_threadsafe_function(function, NULL, napi_tsfn_blocking));
  SAY_NUMBER(napi_call_threadsafe_function(function, NULL, napi_tsfn_blocking));
  SAY_NUMBER(napi_create_threadsafe_function(env, NULL, NULL, a, 0, 1, NULL, NULL, NULL, NULL, &function));
  SAY_NUMBER(napi_create_threadsafe_function(env, a, NULL, a, 0, 0, NULL, NULL, NULL, NULL, &function));
}

PROBE(undelivered) { SAY_NUMBER(undelivered); }
PROBE(fatal_exception) { CHECK(napi_fatal_exception(env, a)); }
PROBE(fatal_error) { napi_fatal_error("here", NAPI_AUTO_LENGTH, "it broke!", 8); }

// Shutting down

static void print_hook(void *line) { print(line); }

static void print_finalizer(napi_env env, void *line, void *hint) {
  napi_value it;
  dprintf(STDOUT_FILENO, "%s, where a script gives status %d\n", (char *)line, napi_run_script(env, text(env, "1"), &it));
}

static napi_async_work last_work;
static void linger(napi_env env, void *data) { usleep(20000); }

static void finish_async_hook(napi_env env, napi_status status, void *handle) {
  print("async hook finished");
  napi_delete_async_work(env, last_work);
  napi_remove_async_cleanup_hook(handle);
}

static void async_hook(napi_async_cleanup_hook_handle handle, void *env) {
  napi_handle_scope scope;
  print("async hook");
  napi_open_handle_scope(env, &scope);
  napi_value name = text(env, "last"), resource;
  napi_create_object(env, &resource);
  napi_create_async_work(env, resource, name, linger, finish_async_hook, handle, &last_work);
  napi_queue_async_work(env, last_work);
  napi_close_handle_scope(env, scope);
}

PROBE(prepare_shutdown) {
  static char removed[] = "removed hook";
  napi_async_cleanup_hook_handle handle;
  napi_threadsafe_function function;
  CHECK(napi_set_instance_data(env, "replaced instance data", print_finalizer, NULL));
  CHECK(napi_set_instance_data(env, "instance data", print_finalizer, NULL));
  CHECK(napi_wrap(env, a, "live object", print_finalizer, NULL, NULL));
  CHECK(napi_add_async_cleanup_hook(env, async_hook, env, NULL));
  CHECK(napi_add_env_cleanup_hook(env, print_hook, "older hook"));
  CHECK(napi_add_env_cleanup_hook(env, print_hook, removed));
  CHECK(napi_add_env_cleanup_hook(env, print_hook, "newer hook"));
  CHECK(napi_remove_env_cleanup_hook(env, print_hook, removed));
  CHECK(napi_add_async_cleanup_hook(env, async_hook, env, &handle));
  CHECK(napi_remove_async_cleanup_hook(handle));
  CHECK(napi_create_threadsafe_function(env, NULL, NULL, text(env, "idle"), 0, 1, "idle function", print_finalizer, NULL,
                                        deliver, &function));
  CHECK(napi_unref_threadsafe_function(env, function));
}
