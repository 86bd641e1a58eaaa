// Probes of what a correct addon relies on, whatever the script around it does.

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#include "probe.h"

static void print(const char *line) { dprintf(STDOUT_FILENO, "%s\n", line); }
static void print_hook(void *line) { print(line); }

// An addon may hold a pointer into a buffer across these calls, so none may run a script.

PROBE(make_buffers) {
  static char bytes[] = "abc";
  napi_value it;
  if (CHECK(napi_create_buffer(env, 0, NULL, &it))) SAY(it);
  if (CHECK(napi_create_buffer_copy(env, 3, bytes, NULL, &it))) SAY(it);
  if (CHECK(napi_create_external_buffer(env, 3, bytes, NULL, NULL, &it))) SAY(it);
}

GIVES_VALUE(get_prototype, napi_get_prototype(env, a, &result))
PROBE(throw_value) { CHECK(napi_throw(env, a)); }
GIVES_VALUE(create_error, napi_create_error(env, NULL, a, &result))

// Values

PROBE(double_from_bits) {
  void *bytes;
  napi_value date;
  napi_get_buffer_info(env, a, &bytes, NULL);
  napi_create_date(env, *(double *)bytes, &date);
  SAY_NUMBER(*(double *)bytes), SAY(date);
}

PROBE(call_in_place) {
  if (CHECK(napi_call_function(env, a, a, 1, &b, &b))) SAY(b);
  if (CHECK(napi_make_callback(env, NULL, a, a, 1, &b, &b))) SAY(b);
}

PROBE(wrap) { CHECK(napi_wrap(env, a, probes, NULL, NULL, NULL)); }
PROBE(is_wrapped) { SAY_NUMBER(napi_unwrap(env, a, &(void *){0}) == napi_ok); }

// Shutting down

static atomic_bool is_freed;
static void mark_freed(napi_env env, void *data, void *hint) { is_freed = true; }

PROBE(lend_memory) {
  static char bytes[8];
  napi_value buffer;
  if (CHECK(napi_create_external_arraybuffer(env, bytes, sizeof bytes, mark_freed, NULL, &buffer))) SAY(buffer);
}

PROBE(is_freed) { SAY_NUMBER(is_freed); }

static napi_async_work work;

// It fills the queue, so it ends only if the calls are taken.
static void execute(napi_env env, void *function) {
  usleep(20000);
  for (int call = 0; call < 3; call++) napi_call_threadsafe_function(function, NULL, napi_tsfn_blocking);
}

static void complete(napi_env env, napi_status status, void *function) {
  print("work complete");
  napi_delete_async_work(env, work);
}

PROBE(work_then_hook) {
  napi_threadsafe_function function;
  CHECK(napi_add_env_cleanup_hook(env, print_hook, "hook"));
  CHECK(napi_create_threadsafe_function(env, a, NULL, text(env, "queue"), 1, 1, NULL, NULL, NULL, NULL, &function));
  CHECK(napi_create_async_work(env, NULL, text(env, "late"), execute, complete, function, &work));
  CHECK(napi_queue_async_work(env, work));
}

static pthread_t producer;

static void *produce(void *function) {
  while (napi_call_threadsafe_function(function, NULL, napi_tsfn_blocking) == napi_ok) continue;
  return NULL;
}

static void join_producer(void *data) {
  pthread_join(producer, NULL);
  print("producer joined");
}

// The function is newer than the hook, so it is closed by the time that the hook runs.
PROBE(produce_until_closed) {
  napi_threadsafe_function function;
  CHECK(napi_add_env_cleanup_hook(env, join_producer, NULL));
  CHECK(napi_create_threadsafe_function(env, a, NULL, text(env, "endless"), 1, 1, NULL, NULL, NULL, NULL, &function));
  CHECK(napi_unref_threadsafe_function(env, function));
  pthread_create(&producer, NULL, produce, function);
}

static void name_a_context(napi_env env, void *reference, void *hint) {
  napi_value name;
  napi_async_context context;
  napi_get_reference_value(env, reference, &name);
  if (napi_async_init(env, NULL, name, &context) == napi_ok) napi_async_destroy(env, context);
  print("context named");
}

PROBE(name_a_context_at_shutdown) {
  napi_ref reference;
  CHECK(napi_create_reference(env, a, 1, &reference));
  CHECK(napi_set_instance_data(env, reference, name_a_context, NULL));
}
