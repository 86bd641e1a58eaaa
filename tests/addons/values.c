// Probes of js_native_api.h.

#define NAPI_VERSION 10
#include "probe.h"

// The npm package of the headers leaves out what is experimental.
napi_status node_api_is_sharedarraybuffer(napi_env, napi_value, bool *);
napi_status node_api_create_sharedarraybuffer(napi_env, size_t, void **, napi_value *);
napi_status node_api_set_prototype(napi_env, napi_value, napi_value);
napi_status node_api_create_object_with_properties(napi_env, napi_value, napi_value *, napi_value *, size_t, napi_value *);

#define ASKS(name) GIVES_NUMBER(name, bool, napi_##name(env, a, &result))
ASKS(is_array) ASKS(is_arraybuffer) ASKS(is_buffer) ASKS(is_dataview) ASKS(is_date) ASKS(is_detached_arraybuffer)
ASKS(is_error) ASKS(is_promise) ASKS(is_typedarray) ASKS(get_value_bool)
GIVES_NUMBER(is_sharedarraybuffer, bool, node_api_is_sharedarraybuffer(env, a, &result))
GIVES_NUMBER(type_of, napi_valuetype, napi_typeof(env, a, &result))
GIVES_NUMBER(get_double, double, napi_get_value_double(env, a, &result))
GIVES_NUMBER(get_int32, int32_t, napi_get_value_int32(env, a, &result))
GIVES_NUMBER(get_uint32, uint32_t, napi_get_value_uint32(env, a, &result))
GIVES_NUMBER(get_int64, int64_t, napi_get_value_int64(env, a, &result))
GIVES_NUMBER(get_date, double, napi_get_date_value(env, a, &result))
GIVES_NUMBER(get_array_length, uint32_t, napi_get_array_length(env, a, &result))
GIVES_NUMBER(strict_equals, bool, napi_strict_equals(env, a, b, &result))
GIVES_NUMBER(instance_of, bool, napi_instanceof(env, a, b, &result))
GIVES_VALUE(to_bool, napi_coerce_to_bool(env, a, &result))
GIVES_VALUE(to_number, napi_coerce_to_number(env, a, &result))
GIVES_VALUE(to_string, napi_coerce_to_string(env, a, &result))
GIVES_VALUE(to_object, napi_coerce_to_object(env, a, &result))
GIVES_VALUE(create_symbol, napi_create_symbol(env, a, &result))
GIVES_VALUE(create_date, napi_create_date(env, integer(env, a), &result))
GIVES_VALUE(create_array, napi_create_array_with_length(env, integer(env, a), &result))
GIVES_VALUE(run_script, napi_run_script(env, a, &result))
GIVES_VALUE(call, napi_call_function(env, b, a, 2, (napi_value[]){c, d}, &result))
GIVES_VALUE(make_callback, napi_make_callback(env, NULL, b, a, 1, &c, &result))
GIVES_VALUE(construct, napi_new_instance(env, a, 1, &b, &result))

GIVES_VALUE(get_prototype, napi_get_prototype(env, a, &result))
PROBE(set_prototype) { CHECK(node_api_set_prototype(env, a, b)); }
GIVES_VALUE(create_object, node_api_create_object_with_properties(env, a, &b, &c, 1, &result))
GIVES_VALUE(get_property, napi_get_property(env, a, b, &result))
GIVES_VALUE(get_named, napi_get_named_property(env, a, "é", &result))
GIVES_VALUE(get_element, napi_get_element(env, a, integer(env, b), &result))
PROBE(set_property) { CHECK(napi_set_property(env, a, b, c)); }
PROBE(set_named) { CHECK(napi_set_named_property(env, a, "é", c)); }
PROBE(set_element) { CHECK(napi_set_element(env, a, integer(env, b), c)); }
GIVES_NUMBER(has_property, bool, napi_has_property(env, a, b, &result))
GIVES_NUMBER(has_own, bool, napi_has_own_property(env, a, b, &result))
GIVES_NUMBER(has_named, bool, napi_has_named_property(env, a, "é", &result))
GIVES_NUMBER(has_element, bool, napi_has_element(env, a, integer(env, b), &result))
GIVES_NUMBER(delete_property, bool, napi_delete_property(env, a, b, &result))
GIVES_NUMBER(delete_element, bool, napi_delete_element(env, a, integer(env, b), &result))
PROBE(freeze) { CHECK(napi_object_freeze(env, a)); }
PROBE(seal) { CHECK(napi_object_seal(env, a)); }
GIVES_VALUE(names, napi_get_property_names(env, a, &result))
GIVES_VALUE(all_names, napi_get_all_property_names(env, a, integer(env, b), integer(env, c), integer(env, d), &result))

PROBE(constants) {
  napi_value it;
  uint32_t version;
  if (CHECK(napi_get_undefined(env, &it))) SAY(it);
  if (CHECK(napi_get_null(env, &it))) SAY(it);
  if (CHECK(napi_get_global(env, &it))) SAY(it);
  if (CHECK(napi_get_boolean(env, true, &it))) SAY(it);
  if (CHECK(napi_create_int32(env, INT32_MIN, &it))) SAY(it);
  if (CHECK(napi_create_uint32(env, UINT32_MAX, &it))) SAY(it);
  if (CHECK(napi_create_int64(env, INT64_MAX, &it))) SAY(it);
  union { uint64_t bits; double value; } odd_nan = {UINT64_MAX};
  if (CHECK(napi_create_double(env, odd_nan.value, &it))) SAY(it);
  if (CHECK(napi_create_bigint_int64(env, INT64_MIN, &it))) SAY(it);
  if (CHECK(napi_create_bigint_uint64(env, UINT64_MAX, &it))) SAY(it);
  if (CHECK(napi_create_bigint_words(env, 1, 3, (uint64_t[]){1, 2, 0}, &it))) SAY(it);
  if (CHECK(napi_create_bigint_words(env, 1, 0, (uint64_t[]){1}, &it))) SAY(it);
  CHECK(napi_create_bigint_words(env, 0, INT32_MAX, (uint64_t[]){1}, &it));
  if (CHECK(napi_create_symbol(env, NULL, &it))) SAY(it);
  if (CHECK(node_api_symbol_for(env, "shared!", 6, &it))) SAY(it);
  if (CHECK(napi_get_version(env, &version))) SAY_NUMBER(version);
}

PROBE(get_bigint) {
  int64_t small;
  uint64_t words[2] = {0};
  size_t count = 1;
  int sign;
  bool is_lossless;
  if (!CHECK(napi_get_value_bigint_int64(env, a, &small, &is_lossless))) return;
  SAY_NUMBER(small), SAY_NUMBER(is_lossless);
  if (CHECK(napi_get_value_bigint_uint64(env, a, words, &is_lossless))) SAY_NUMBER(words[0]), SAY_NUMBER(is_lossless);
  if (CHECK(napi_get_value_bigint_words(env, a, &sign, &count, words))) SAY_NUMBER(sign), SAY_NUMBER(count);
  SAY_NUMBER(words[0]), SAY_NUMBER(words[1]);
  if (CHECK(napi_get_value_bigint_words(env, a, NULL, &count, NULL))) SAY_NUMBER(count);
}

// Reads into a buffer of capacity `b`, and makes a string of what came.
#define ROUND_TRIP(encoding, unit)                                                           \
  PROBE(encoding) {                                                                          \
    unit buffer[64] = {'?', '?'};                                                            \
    size_t length;                                                                           \
    napi_value it;                                                                           \
    if (!CHECK(napi_get_value_string_##encoding(env, a, NULL, 0, &length))) return;          \
    SAY_NUMBER(length);                                                                      \
    CHECK(napi_get_value_string_##encoding(env, a, buffer, integer(env, b), &length));       \
    SAY_NUMBER(length);                                                                      \
    if (CHECK(napi_create_string_##encoding(env, buffer, NAPI_AUTO_LENGTH, &it))) SAY(it);   \
    if (CHECK(node_api_create_property_key_##encoding(env, buffer, length, &it))) SAY(it);   \
  }
ROUND_TRIP(latin1, char) ROUND_TRIP(utf8, char) ROUND_TRIP(utf16, char16_t)

PROBE(odd_strings) {
  static char latin1[] = "caf\xe9";
  static char16_t utf16[] = {0x3b1, 0xd800, 0};
  napi_value it;
  if (CHECK(napi_create_string_utf8(env, "a\xff\xe2\x82z\0b", 7, &it))) SAY(it);
  if (CHECK(napi_create_string_utf8(env, NULL, 0, &it))) SAY(it);
  CHECK(napi_create_string_utf8(env, NULL, NAPI_AUTO_LENGTH, &it));
  CHECK(napi_create_string_latin1(env, "", (size_t)INT32_MAX + 1, &it));
  if (CHECK(node_api_create_external_string_latin1(env, latin1, 4, NULL, NULL, &it, NULL))) SAY(it);
  if (CHECK(node_api_create_external_string_utf16(env, utf16, NAPI_AUTO_LENGTH, NULL, NULL, &it, NULL))) SAY(it);
}

PROBE(create_errors) {
  napi_value it;
  if (!CHECK(napi_create_error(env, b, a, &it))) return;
  SAY(it);
  if (CHECK(napi_create_type_error(env, NULL, a, &it))) SAY(it);
  if (CHECK(napi_create_range_error(env, b, a, &it))) SAY(it);
  if (CHECK(node_api_create_syntax_error(env, b, a, &it))) SAY(it);
}

PROBE(throw_value) { CHECK(napi_throw(env, a)); }

PROBE(throw_errors) {
  CHECK(napi_throw_error(env, "CODE", "plain"));
  CHECK(napi_throw_type_error(env, NULL, "type"));
  CHECK(napi_throw_range_error(env, "", "range"));
  CHECK(node_api_throw_syntax_error(env, "CODE", "syntax"));
  CHECK(napi_throw_error(env, NULL, NULL));
}

// Which functions refuse to work while an exception is pending.
PROBE(while_pending) {
  napi_value it;
  napi_ref reference;
  bool flag;
  uint32_t length;
  napi_deferred deferred;
  napi_throw_error(env, NULL, "first");
  napi_status statuses[] = {
      napi_throw_error(env, NULL, "second"),
      napi_create_object(env, &it),
      napi_create_array_with_length(env, 2, &it),
      napi_create_string_utf8(env, "", 0, &it),
      napi_create_error(env, NULL, text(env, "message"), &it),
      napi_create_reference(env, report, 1, &reference),
      napi_get_array_length(env, report, &length),
      napi_get_named_property(env, report, "length", &it),
      napi_strict_equals(env, a, b, &flag),
      napi_coerce_to_bool(env, a, &it),
      napi_call_function(env, a, a, 0, NULL, &it),
      napi_create_date(env, 0, &it),
      napi_create_promise(env, &deferred, &it),
      napi_create_external(env, NULL, NULL, NULL, &it),
      napi_create_arraybuffer(env, 1, NULL, &it),
      napi_create_buffer(env, 1, NULL, &it),
      napi_wrap(env, report, NULL, NULL, NULL, NULL),
      napi_is_array(env, a, &flag),
  };
  CHECK(napi_ok);
  for (size_t index = 0; index < sizeof statuses / sizeof *statuses; index++) SAY_NUMBER(statuses[index]);
}

PROBE(null_arguments) {
  napi_value it;
  const napi_extended_error_info *info;
  napi_status statuses[] = {
      napi_create_object(NULL, &it),
      napi_create_object(env, NULL),
      napi_typeof(env, NULL, &(napi_valuetype){0}),
      napi_get_value_double(env, report, NULL),
      napi_get_value_string_utf8(env, text(env, ""), NULL, 0, NULL),
      napi_get_property(env, report, NULL, &it),
      napi_get_named_property(env, report, NULL, &it),
      napi_set_element(env, report, 0, NULL),
      napi_delete_element(env, report, 0, NULL),
      napi_define_properties(env, report, 1, NULL),
      napi_define_properties(env, report, 0, NULL),
      napi_create_function(env, NULL, 0, NULL, NULL, &it),
      napi_call_function(env, NULL, a, 0, NULL, &it),
      napi_call_function(env, a, a, 1, NULL, &it),
      napi_call_function(env, a, a, 0, NULL, NULL),
      napi_get_cb_info(env, NULL, NULL, NULL, NULL, NULL),
      napi_delete_reference(env, NULL),
      napi_add_finalizer(env, report, NULL, NULL, NULL, NULL),
      napi_wrap(env, report, NULL, NULL, NULL, &(napi_ref){0}),
      napi_close_handle_scope(env, NULL),
      napi_get_last_error_info(env, NULL),
  };
  napi_get_last_error_info(env, &info);
  SAY_TEXT(info->error_message);
  for (size_t index = 0; index < sizeof statuses / sizeof *statuses; index++) SAY_NUMBER(statuses[index]);
}

// Returns what it was called with, or under `new`, its first argument.
static napi_value echo(napi_env env, napi_callback_info info) {
  Call call = read_call(env, info);
  napi_value report, target;
  napi_create_array(env, &report);
  napi_get_new_target(env, info, &target);
  SAY_TEXT(call.data), SAY_NUMBER(call.count), SAY(call.arguments[1]), SAY(target);
  if (!target) return SAY(call.self), report;
  napi_set_named_property(env, call.self, "report", report);
  return call.arguments[0];
}

static napi_value rethrow(napi_env env, napi_callback_info info) {
  napi_value argument = read_call(env, info).arguments[0];
  napi_throw(env, argument);
  return argument;
}

GIVES_VALUE(create_function, napi_create_function(env, "echo!", 4, echo, "data", &result))
GIVES_VALUE(create_thrower, napi_create_function(env, NULL, 0, rethrow, NULL, &result))

#define MEMBERS(extra)                                                                          \
  {"method", .method = echo, .attributes = napi_default_method | extra, .data = "method"},      \
      {"accessor", .getter = echo, .setter = rethrow, .attributes = napi_enumerable | extra},   \
      {"getter", .getter = echo, .attributes = napi_configurable | napi_writable | extra},      \
      {.name = b, .value = number(env, 7), .attributes = napi_default_jsproperty | extra}

PROBE(define_properties) { CHECK(napi_define_properties(env, a, 4, (napi_property_descriptor[]){MEMBERS(0)})); }

PROBE(define_class) {
  napi_value result;
  napi_property_descriptor members[] = {MEMBERS(0), MEMBERS(napi_static)};
  if (CHECK(napi_define_class(env, "Thing", NAPI_AUTO_LENGTH, echo, "class", 8, members, &result))) SAY(result);
}

PROBE(wrap) {
  void *data;
  CHECK(napi_unwrap(env, a, &data));
  if (!CHECK(napi_wrap(env, a, "first", NULL, NULL, NULL))) return;
  CHECK(napi_wrap(env, a, "second", NULL, NULL, NULL));
  if (CHECK(napi_unwrap(env, a, &data))) SAY_TEXT(data);
  if (CHECK(napi_remove_wrap(env, a, &data))) SAY_TEXT(data);
  CHECK(napi_remove_wrap(env, a, &data));
}

PROBE(type_tag) {
  napi_type_tag tag = {1, 2}, other = {1, 3};
  bool matches;
  if (!CHECK(napi_type_tag_object(env, a, &tag))) return;
  CHECK(napi_type_tag_object(env, a, &other));
  if (CHECK(napi_check_object_type_tag(env, a, &tag, &matches))) SAY_NUMBER(matches);
  if (CHECK(napi_check_object_type_tag(env, a, &other, &matches))) SAY_NUMBER(matches);
}

GIVES_VALUE(create_external, napi_create_external(env, "outside", NULL, NULL, &result))

PROBE(get_external) {
  void *data;
  if (CHECK(napi_get_value_external(env, a, &data))) SAY_TEXT(data);
}

PROBE(reference) {
  napi_ref reference;
  napi_value it;
  uint32_t count;
  if (!CHECK(napi_create_reference(env, a, 1, &reference))) return;
  if (CHECK(napi_reference_unref(env, reference, &count))) SAY_NUMBER(count);
  CHECK(napi_reference_unref(env, reference, &count));
  if (CHECK(napi_get_reference_value(env, reference, &it))) SAY_TEXT(it ? "kept" : "gone");
  if (CHECK(napi_reference_ref(env, reference, &count))) SAY_NUMBER(count);
  CHECK(napi_delete_reference(env, reference));
}

// The handles are kept off the stack, where only the scopes can keep their values alive through the garbage.
PROBE(scopes) {
  enum { COUNT = 300 };
  napi_value *kept = malloc(COUNT * sizeof *kept), it;
  napi_escapable_handle_scope outer;
  napi_handle_scope inner;
  for (int index = 0; index < COUNT; index++) {
    napi_open_escapable_handle_scope(env, &outer);
    napi_create_array_with_length(env, index, &it);
    napi_escape_handle(env, outer, it, &kept[index]);
    if (index == 0) CHECK(napi_escape_handle(env, outer, it, &it));
    napi_open_handle_scope(env, &inner);
    napi_create_arraybuffer(env, 200000, NULL, &it);
    CHECK(napi_close_handle_scope(env, inner));
    CHECK(napi_close_escapable_handle_scope(env, outer));
  }
  CHECK(napi_close_handle_scope(env, inner));
  uint32_t length, sum = 0;
  for (int index = 0; index < COUNT; index++) sum += CHECK(napi_get_array_length(env, kept[index], &length)) ? length : 0;
  SAY_NUMBER(sum);
  free(kept);
}

static void say_bytes(napi_env env, napi_value report, const uint8_t *data, size_t length) {
  SAY_NUMBER(length);
  if (length > 0) SAY_NUMBER(data[0]);
}

PROBE(arraybuffer_info) {
  void *data;
  size_t length;
  if (CHECK(napi_get_arraybuffer_info(env, a, &data, &length))) say_bytes(env, report, data, length);
}

PROBE(buffer_info) {
  void *data;
  size_t length;
  if (CHECK(napi_get_buffer_info(env, a, &data, &length))) say_bytes(env, report, data, length);
}

PROBE(typedarray_info) {
  napi_typedarray_type type;
  napi_value buffer;
  void *data;
  size_t length, offset;
  if (!CHECK(napi_get_typedarray_info(env, a, &type, &length, &data, &buffer, &offset))) return;
  say_bytes(env, report, data, length), SAY_NUMBER(type), SAY(buffer), SAY_NUMBER(offset);
}

PROBE(dataview_info) {
  napi_value buffer;
  void *data;
  size_t length, offset;
  if (!CHECK(napi_get_dataview_info(env, a, &length, &data, &buffer, &offset))) return;
  say_bytes(env, report, data, length), SAY(buffer), SAY_NUMBER(offset);
}

PROBE(detach) { CHECK(napi_detach_arraybuffer(env, a)); }
GIVES_VALUE(create_typedarray, napi_create_typedarray(env, integer(env, d), integer(env, c), a, integer(env, b), &result))
GIVES_VALUE(create_dataview, napi_create_dataview(env, integer(env, c), a, integer(env, b), &result))
GIVES_VALUE(view_buffer, node_api_create_buffer_from_arraybuffer(env, a, integer(env, b), integer(env, c), &result))

static _Alignas(8) uint8_t outside[17] = {1, 2, 3};
GIVES_VALUE(misaligned_buffer, napi_create_external_arraybuffer(env, outside + 1, 16, NULL, NULL, &result))
PROBE(read_outside) { SAY_NUMBER(outside[integer(env, a)]); }

PROBE(create_buffers) {
  napi_value it;
  void *data;
  if (CHECK(napi_create_arraybuffer(env, 3, &data, &it))) memset(data, 9, 2), SAY(it);
  if (CHECK(node_api_create_sharedarraybuffer(env, 3, &data, &it))) memset(data, 8, 2), SAY(it);
  if (CHECK(napi_create_external_arraybuffer(env, NULL, 0, NULL, NULL, &it))) SAY(it);
  if (CHECK(napi_create_buffer(env, 2, &data, &it))) memset(data, 7, 2), SAY(it);
  if (CHECK(napi_create_buffer_copy(env, 2, "abc", NULL, &it))) SAY(it);
  if (CHECK(napi_create_external_buffer(env, 1, outside, NULL, NULL, &it))) SAY(it);
}

PROBE(settle) {
  napi_deferred deferred;
  napi_value promise;
  CHECK(napi_create_promise(env, &deferred, &promise));
  CHECK(integer(env, b) ? napi_reject_deferred(env, deferred, a) : napi_resolve_deferred(env, deferred, a));
  SAY(promise);
}

PROBE(bookkeeping) {
  void *data;
  int64_t before, after;
  const char *url;
  napi_async_context context;
  napi_callback_scope scope;
  if (CHECK(napi_get_instance_data(env, &data))) SAY_TEXT(data);
  CHECK(napi_set_instance_data(env, "instance", NULL, NULL));
  if (CHECK(napi_get_instance_data(env, &data))) SAY_TEXT(data);
  CHECK(napi_adjust_external_memory(env, 1000, &before));
  if (CHECK(napi_adjust_external_memory(env, -400, &after))) SAY_NUMBER(after - before);
  if (CHECK(node_api_get_module_file_name(env, &url))) SAY_NUMBER(strncmp(url, "file:///", 8)), SAY_TEXT(strrchr(url, '/'));
  CHECK(napi_async_init(env, NULL, text(env, "name"), &context));
  CHECK(napi_open_callback_scope(env, report, context, &scope));
  CHECK(napi_close_callback_scope(env, scope));
  CHECK(napi_close_callback_scope(env, scope));
  CHECK(napi_async_destroy(env, context));
}
