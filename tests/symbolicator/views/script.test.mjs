// The parts of the report's script that need no browser. Run by tests/cli/test_pictures.py.
import assert from "node:assert/strict";
import test from "node:test";

const folder = "../../../symbolicator/views/script/data";
const names = ["address", "call_tree", "colours", "costs", "format", "layout", "model", "scene", "search"];
const script = Object.assign({}, ...await Promise.all(names.map((it) => import(`${folder}/${it}.js`))));

/**
 * A page from folded stacks. A frame is NAME[:LINE][/FLAGS]. A name in capitals is a thread, and one
 * in brackets has no symbol. The flags are i for inlined, s for script and w for waiting. A weight
 * may be a pair, after and before.
 */
function sceneOf(counts, state = {}, page = {}) {
  const data = { functions: [], frames: [], homes: [""], metrics: [{ name: "samples", unit: "samples" }] };
  const stacks = { toParent: [], frame: [], self: { 0: [], 1: [] }, omitted: 0 };
  const paths = [];
  const addNode = (path, text, parent) => {
    const [, name, line = 0, flags = ""] = text.match(/^([^:/]+)(?::(\d+))?(?:\/(\w+))?$/);
    if (!data.functions.some((it) => it[0] === name)) {
      data.functions.push([name, "", /^[A-Z]+$/.test(name) ? 0 : name[0] === "[" ? 4 : 2, 0, 0]);
    }
    const bits = [..."isw"].reduce((sum, flag, bit) => sum + (flags.includes(flag) << bit), 0);
    data.frames.push([data.functions.findIndex((it) => it[0] === name), bits, 0, Number(line)]);
    stacks.toParent.push(paths.length - parent);
    stacks.frame.push(paths.length);
    paths.push(path);
  };
  addNode("", "ALL", 0);
  for (const [stack, weight] of Object.entries(counts)) {
    let node = 0;
    for (const text of stack.split(";")) {
      const path = `${paths[node]};${text}`;
      if (!paths.includes(path)) {
        addNode(path, text, node);
      }
      node = paths.indexOf(path);
    }
    [stacks.self[0][node], stacks.self[1][node]] = [weight].flat();
    data.comparison = Array.isArray(weight) && { causes: [] };
  }
  data.pages = [{ name: "", stacks, ...page }];
  return script.buildScene(script.decode(data), { ...script.parseState(""), ...state }, data.pages[0]);
}

const fn = (scene, name) => scene.model.functions.find((it) => it.name === name);
const pathOf = (node) => (node.depth > 1 ? `${pathOf(node.parent)};` : "") + node.fn.name;
const byPath = (nodes, key) =>
  Object.fromEntries(nodes.slice(1).filter((it) => it[key]).map((it) => [pathOf(it), it[key]]));
const totals = (costs) => Object.fromEntries(costs.map((it) => [it.fn.name, it.total]));
const widthOf = (node) => node.total;

test("switches move weight to the caller, or leave it out", () => {
  const counts = { "A;f/s;[x];g/i": 1, "A;f/s;[x];g/i;[x]": 2, "A;poll/w": 4, "B;h": 8 };
  const self = (state) => byPath(sceneOf(counts, state).nodes, "self");
  assert.deepEqual(self({ thread: "A" }), { "A;f;[x];g": 1, "A;f;[x];g;[x]": 2 });
  assert.deepEqual(self({ inlined: "hide", idle: "show" }), { "A;f;[x]": 3, "A;poll": 4, "B;h": 8 });
  assert.deepEqual(self({ scripts: "only" }), { "A;f": 3, B: 8 });
  assert.equal(sceneOf(counts).idle, 4);
});

test("an inverted tree begins with where samples end, and says when it is cut", () => {
  const scene = sceneOf({ "m;f;g": 1, "m;g": 2, "m": 4 }, { inverted: "yes" });
  assert.deepEqual(byPath(scene.drawn, "total"), { g: 3, "g;f": 1, "g;f;m": 1, "g;m": 2, m: 4 });
  const deep = sceneOf({ ["f;".repeat(20) + "g"]: 5 });
  const { nodes, cutAt } = script.invert(deep.model, deep.nodes, false, 10);
  assert.deepEqual([cutAt, nodes.length, nodes[0].total], [10, 11, 5]);
});

test("a sample counts once for a function, a caller, a callee and a line", () => {
  const scene = sceneOf({ "m;f:1;g;f:1;g": 5, "m;f:2;f:3": 3, "h;f:1;k": 1, "m": 2 });
  const { own, callers, callees } = script.neighbours(scene.nodes, fn(scene, "f"));
  assert.deepEqual([own.self, own.total], [3, 9]);
  assert.deepEqual(totals(callers), { m: 8, g: 5, f: 3, h: 1 });
  assert.deepEqual(totals(callees), { g: 5, f: 3, k: 1 });
  assert.deepEqual(totals(script.functionCosts(scene.nodes)), { m: 10, f: 9, g: 5, h: 1, k: 1 });
  const lines = script.lineCosts(scene.model, [scene.page.stacks], scene.filter, fn(scene, "f"));
  assert.deepEqual(lines.map((it) => [it.frame.line, it.self, it.total]), [[1, 0, 6], [2, 0, 3], [3, 3, 3]]);
});

test("callers and callees are found through code without names", () => {
  const scene = sceneOf({ "m;[x];f;[x];[y];g": 1, "m;[x];f;[x]": 2 });
  const { callers, callees } = script.neighbours(scene.nodes, fn(scene, "f"));
  assert.deepEqual([totals(callers), totals(callees)], [{ m: 3 }, { g: 1, "[x]": 2 }]);
  assert.deepEqual(totals(script.neighbours(scene.nodes, fn(scene, "[y]")).callers), { "[x]": 1 });
});

test("a search takes text as text, skips threads, and counts a match within a match once", () => {
  const scene = sceneOf({ "INIT;init();init()": 1, "INIT;init": 2, "INIT;other": 4 });
  const weight = (...query) =>
    script.findMatches(scene.model, scene.nodes, script.matcherFor(...query), widthOf).weight;
  assert.deepEqual([weight("init()", false), weight("init()", true), weight("", true)], [1, 3, 0]);
  assert.equal(script.matcherFor("(", true), null);
});

test("the address holds any text, and a zoom holds in another report", () => {
  const state = { ...script.parseState(""), page: "a&b=c #日本", search: "operator+(%)" };
  assert.deepEqual(script.parseState(script.formatState(state)), state);
  const zoom = script.zoomOf(sceneOf({ "a;~f": 1 }).nodes[2]);
  const found = (counts) => pathOf(script.zoomedNode(sceneOf(counts).nodes, zoom, null));
  assert.equal(found({ "b;~f": 9, "a;~f": 1 }), "a;~f");
  assert.equal(found({ "b;~f": 1, "c;~f": 9 }), "c;~f");
  assert.equal(found({ g: 1 }), "ALL");
  const pages = [{ name: "01 new" }, { name: "02 a.test/" }];
  assert.equal(script.findPage(pages, "01 a.test/"), pages[1]);
});

test("callees are in order, and narrow neighbours share a box", () => {
  const boxes = (state) => script.layOut(sceneOf({ a: 1, b: 4, c: 1, d: 2 }, state).nodes[0], widthOf, 0.2)[1]
    .map((it) => [it.narrow ? it.narrow.length : it.node.fn.name, it.left * 8, it.width * 8]);
  assert.deepEqual(boxes({}), [["b", 0, 4], ["d", 4, 2], [2, 6, 2]]);
  assert.deepEqual(boxes({ order: "name" }), [[1, 0, 1], ["b", 1, 4], [1, 5, 1], ["d", 6, 2]]);
});

test("only the frames that carry a significant change have colour", () => {
  const counts = { "f": [10, 10], "m;f;h": [100, 0], "m;f;k": [1, 0], "g;f": [12, 10], "[x]": [300, 100] };
  const scene = sceneOf(counts, {}, { isTested: true, realChanges: [[1, 103], [6, 200]] });
  const coloured = scene.nodes.filter((node) => script.painterFor(scene)(node) !== "same");
  assert.deepEqual(coloured.map(pathOf), ["m", "m;f", "m;f;h"]);
});

test("numbers are as short as is useful", () => {
  assert.deepEqual([1234.5, 12.34, 0.034, -1e-9].map(script.formatAmount), ["1,235", "12.3", "0.03", "0"]);
  assert.deepEqual([[0, 1], [8, 9], [8, 6], [1, 80]].map((it) => script.formatRatio(...it)),
    ["new", "+12.5%", "-25.0%", "×80"]);
});
