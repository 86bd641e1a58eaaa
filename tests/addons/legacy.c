// Registers from a static constructor, as addons built with old headers do, and replaces its exports.

#include <node_api.h>

static napi_value initialize(napi_env env, napi_value exports) {
  napi_create_string_utf8(env, "registered", NAPI_AUTO_LENGTH, &exports);
  return exports;
}

__attribute__((constructor)) static void announce(void) {
  static napi_module module = {.nm_version = 1, .nm_register_func = initialize, .nm_modname = "legacy"};
#ifndef SILENT
  napi_module_register(&module);
#endif
}
