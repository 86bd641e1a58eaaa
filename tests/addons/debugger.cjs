// Run by Node. A debugger may run scripts once the program has ended, so hazards.c must not have freed its memory by then.
const assert = require("node:assert");
const { launch, test } = require("../../crates/cli/tests/inspector/debuggee.cjs");

test("addons shut down after the last debugger has left", async (context) => {
  const program = `globalThis.addon = require(${JSON.stringify(process.argv[2])});
    globalThis.lent = addon.lend_memory();
    addon.name_a_context_at_shutdown("name");`;
  const debuggee = await launch(context, ["--inspect-wait=127.0.0.1:0", "-e", program]);
  const client = await debuggee.attach();
  await client.send("Runtime.runIfWaitingForDebugger");
  await debuggee.says(/Waiting for the debugger to disconnect/);
  assert.deepStrictEqual(await client.value("addon.is_freed()"), [0]);
  await client.close();
  assert.deepStrictEqual([await debuggee.exitCode, debuggee.output], [0, "context named\n"]);
});
