// What the test addons share. A probe makes calls of the API, and returns an array of what each said.

#include <node_api.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  napi_value self, arguments[6];
  size_t count;
  void *data;
} Call;

static inline Call read_call(napi_env env, napi_callback_info info) {
  Call call = {.count = 6};
  napi_get_cb_info(env, info, &call.count, call.arguments, &call.self, &call.data);
  return call;
}

static inline napi_value number(napi_env env, double value) {
  napi_value result;
  napi_create_double(env, value, &result);
  return result;
}

static inline napi_value text(napi_env env, const char *value) {
  napi_value result;
  napi_create_string_utf8(env, value ? value : "NULL", NAPI_AUTO_LENGTH, &result);
  return result;
}

static inline int64_t integer(napi_env env, napi_value value) {
  int64_t result = 0;
  napi_get_value_int64(env, value, &result);
  return result;
}

static inline void push(napi_env env, napi_value array, napi_value value) {
  uint32_t length;
  napi_get_array_length(env, array, &length);
  napi_set_element(env, array, length, value ? value : text(env, NULL));
}

// Reports a failure, and any exception. Returns whether the call succeeded.
static inline bool check(napi_env env, napi_value report, napi_status status) {
  char failure[80];
  snprintf(failure, sizeof failure, "status %d", status);
  bool is_pending;
  napi_value exception;
  napi_is_exception_pending(env, &is_pending);
  napi_get_and_clear_last_exception(env, &exception);
  if (status != napi_ok) push(env, report, text(env, failure));
  if (is_pending) push(env, report, text(env, "threw")), push(env, report, exception);
  return status == napi_ok;
}

#define CHECK(call) check(env, report, call)
#define SAY(value) push(env, report, value)
#define SAY_NUMBER(value) SAY(number(env, value))
#define SAY_TEXT(value) SAY(text(env, value))

static napi_property_descriptor probes[200];
static size_t probe_count;

// Defines an exported function, whose body has `env`, `report`, and the arguments `a`, `b`, `c` and `d`.
#define PROBE(name)                                                                                               \
  static void name##_body(napi_env env, napi_value report, napi_value a, napi_value b, napi_value c, napi_value d); \
  static napi_value name##_probe(napi_env env, napi_callback_info info) {                                         \
    Call call = read_call(env, info);                                                                             \
    napi_value report;                                                                                            \
    napi_create_array(env, &report);                                                                              \
    name##_body(env, report, call.arguments[0], call.arguments[1], call.arguments[2], call.arguments[3]);         \
    return report;                                                                                                \
  }                                                                                                               \
  __attribute__((constructor)) static void name##_list(void) {                                                    \
    probes[probe_count++] = (napi_property_descriptor){#name, .method = name##_probe};                            \
  }                                                                                                               \
  static void name##_body(napi_env env, napi_value report, napi_value a, napi_value b, napi_value c, napi_value d)

// A probe of one call, which stores `result`.
#define GIVES_VALUE(name, call) \
  PROBE(name) {                 \
    napi_value result;          \
    if (CHECK(call)) SAY(result); \
  }
#define GIVES_NUMBER(name, type, call) \
  PROBE(name) {                        \
    type result;                       \
    if (CHECK(call)) SAY_NUMBER(result); \
  }

NAPI_MODULE_INIT() {
  napi_define_properties(env, exports, probe_count, probes);
  return NULL;
}
