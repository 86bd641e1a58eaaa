// A small native addon: a function, a class that wraps C data, and work on another thread.
// docs/addons.md says how to build it.

#include <node_api.h>
#include <stdlib.h>

// Returns from the caller if a call fails, with an exception pending.
#define TRY(call)                                       \
  do {                                                  \
    if ((call) != napi_ok) return throw_last_error(env); \
  } while (0)

static napi_value throw_last_error(napi_env env) {
  const napi_extended_error_info *error;
  napi_get_last_error_info(env, &error);
  napi_throw_type_error(env, NULL, error->error_message);
  return NULL;
}

// add(a, b)
static napi_value add(napi_env env, napi_callback_info info) {
  size_t count = 2;
  napi_value arguments[2], sum;
  double a, b;
  TRY(napi_get_cb_info(env, info, &count, arguments, NULL, NULL));
  TRY(napi_get_value_double(env, arguments[0], &a));
  TRY(napi_get_value_double(env, arguments[1], &b));
  TRY(napi_create_double(env, a + b, &sum));
  return sum;
}

static void free_counter(napi_env env, void *counter, void *hint) { free(counter); }

// new Counter()
static napi_value new_counter(napi_env env, napi_callback_info info) {
  napi_value self;
  TRY(napi_get_cb_info(env, info, NULL, NULL, &self, NULL));
  uint32_t *counter = calloc(1, sizeof *counter);
  if (napi_wrap(env, self, counter, free_counter, NULL, NULL) == napi_ok) return self;
  free(counter);
  return throw_last_error(env);
}

// counter.next()
static napi_value next(napi_env env, napi_callback_info info) {
  napi_value self, result;
  void *counter;
  TRY(napi_get_cb_info(env, info, NULL, NULL, &self, NULL));
  TRY(napi_unwrap(env, self, &counter));
  TRY(napi_create_uint32(env, ++*(uint32_t *)counter, &result));
  return result;
}

typedef struct {
  napi_async_work work;
  napi_deferred deferred;
  uint32_t limit, primes;
} Search;

// Runs on a thread of the pool, and so must not touch any value.
static void search(napi_env env, void *data) {
  Search *job = data;
  for (uint32_t n = 2; n < job->limit; n++) {
    uint32_t divisor = 2;
    while (divisor <= n / divisor && n % divisor != 0) divisor++;
    job->primes += divisor > n / divisor;
  }
}

static void finish_search(napi_env env, napi_status status, void *data) {
  Search *job = data;
  napi_value primes;
  napi_create_uint32(env, job->primes, &primes);
  napi_resolve_deferred(env, job->deferred, primes);
  napi_delete_async_work(env, job->work);
  free(job);
}

// await countPrimes(limit)
static napi_value count_primes(napi_env env, napi_callback_info info) {
  size_t count = 1;
  napi_value argument, name, promise;
  uint32_t limit;
  TRY(napi_get_cb_info(env, info, &count, &argument, NULL, NULL));
  TRY(napi_get_value_uint32(env, argument, &limit));
  TRY(napi_create_string_utf8(env, "countPrimes", NAPI_AUTO_LENGTH, &name));
  Search *job = calloc(1, sizeof *job);
  job->limit = limit;
  TRY(napi_create_promise(env, &job->deferred, &promise));
  TRY(napi_create_async_work(env, NULL, name, search, finish_search, job, &job->work));
  TRY(napi_queue_async_work(env, job->work));
  return promise;
}

NAPI_MODULE_INIT() {
  napi_value counter;
  napi_property_descriptor method = {.utf8name = "next", .method = next, .attributes = napi_default_method};
  TRY(napi_define_class(env, "Counter", NAPI_AUTO_LENGTH, new_counter, NULL, 1, &method, &counter));
  napi_property_descriptor members[] = {
      {.utf8name = "add", .method = add, .attributes = napi_enumerable},
      {.utf8name = "Counter", .value = counter, .attributes = napi_enumerable},
      {.utf8name = "countPrimes", .method = count_primes, .attributes = napi_enumerable},
  };
  TRY(napi_define_properties(env, exports, sizeof members / sizeof *members, members));
  return exports;
}
