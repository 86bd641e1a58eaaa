#!/usr/bin/env smallblock
import "a";
import b, * as c from "b" with { type: "json", "another": "x", };
import source from "c";
import d, { e, as, as as f, "g h" as i, default as j, } from "d"
import {} from "e";
export {}
"a statement";
export { b, c as "k l", e as default };
export { if, "m" as n } from "f" with { type: "json" };
export * from "g";
export * as o from "h";
export const [p] = [import.meta.url], q = await (p);
export async function r() { return () => q + s; }
export class S {}
let s;
