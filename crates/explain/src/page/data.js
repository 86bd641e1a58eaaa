// What the engine recorded. The page's scripts are joined into one module, in the order that `mod.rs` gives.

/**
 * @typedef {{script: number, line: number, column?: number}} Spot
 * @typedef {Spot & {file: string, column: number}} Place
 * @typedef {{index: number, description: string, madeAt: Place[]}} SeenShape
 * @typedef {{kind: string, place: Place, also: Place[], function: string, functionMs: number, message: string,
 *   shapes: SeenShape[], advice: string}} Finding
 * @typedef {{index: number, name: string, place: Place, ownMs: number, totalMs: number, tier: string,
 *   tierSinceMs: number}} HotFunction
 * @typedef {{timeMs: number, function: string, place: Place | null, message: string, count: number}} Exit
 * @typedef {{durationMs: number, compilingMs: number, pipeline: Record<string, number>,
 *   inlineCaches: Record<string, number>, collections: Record<string, number>, functions: HotFunction[],
 *   findings: Finding[], deoptimizations: Exit[]}} RunReport
 * @typedef {{name: string, isOwn: boolean, text: string, uncompiled: [first: number, last: number][],
 *   heat: Record<number, number>}} Script
 * @typedef {[style: string, text: string, script: number, line: number]} Row A line of zero is none.
 * @typedef {[line: number, column: number]} Point
 * @typedef {{name: string, script: number, start: Point, end: Point, isComplete: boolean,
 *   views: {title: string, note: string, rows: Row[]}[]}} Listings
 * @typedef {{parent: number | null, label: string, origin: [script: number, line: number] | null}} Shape
 * @typedef {{slices: number[][], lanes: {function: number, tiers: [start: number, tier: string][]}[],
 *   pauses: [kind: string, start: number, length: number][]}} Timeline
 */

/**
 * @type {{title: string, report: RunReport, findingCount: number, scripts: Script[], functions: Listings[],
 *   shapes: Shape[], timeline: Timeline}}
 */
const data = JSON.parse(document.getElementById('data')?.textContent ?? '');
const { report } = data;
