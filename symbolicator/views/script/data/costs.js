import { isShown, weigh } from "./model.js";

/** @type {(fn: Fn) => Cost} */
const noCost = (fn) => ({ fn, self: 0, total: 0, selfBefore: 0, totalBefore: 0 });

/**
 * Sums nodes by the function that `keyOf` gives them, if any. A sample counts once towards a total,
 * however often its stack has that function.
 * @param {CallNode[]} nodes
 * @param {(node: CallNode) => Fn | null} keyOf
 * @returns {Cost[]}
 */
function sumNodes(nodes, keyOf) {
  /** @type {Map<Fn, Cost>} */
  const costs = new Map();
  /** @type {Set<Fn>} */
  const onPath = new Set();
  /** @type {(CallNode | Fn)[]} A function in here marks the end of its outermost node. */
  const pending = [nodes[0]];
  for (let next; (next = pending.pop());) {
    if (!("children" in next)) {
      onPath.delete(next);
      continue;
    }
    const fn = keyOf(next);
    if (fn) {
      const cost = costs.get(fn) || noCost(fn);
      costs.set(fn, cost);
      cost.self += next.self;
      cost.selfBefore += next.selfBefore;
      if (!onPath.has(fn)) {
        cost.total += next.total;
        cost.totalBefore += next.totalBefore;
        onPath.add(fn);
        pending.push(fn);
      }
    }
    next.children.forEach((child) => pending.push(child));
  }
  return Array.from(costs.values());
}

/** @param {CallNode[]} nodes */
export function functionCosts(nodes) {
  return sumNodes(nodes, (node) => (node.fn.kind === "group" ? null : node.fn));
}

/**
 * A function over all its frames. The total of a caller or callee is that of the calls between the
 * two. Code without names would hide them all, so it is looked through: it is a callee only where
 * samples end in it.
 * @param {CallNode[]} nodes
 * @param {Fn} fn
 */
export function neighbours(nodes, fn) {
  /** @param {CallNode} node */
  const isSkipped = (node) => node.fn.kind === "address" && fn.kind !== "address";
  /** @type {(Fn | null)[]} */
  const callerOf = [];
  /** @type {Map<Fn, Cost>} */
  const unnamed = new Map();
  for (const node of nodes) {
    const { parent } = node;
    callerOf.push(parent && (isSkipped(parent) ? callerOf[parent.id] : parent.fn));
    if (callerOf[node.id] === fn && isSkipped(node) && node.self + node.selfBefore > 0) {
      const cost = unnamed.get(node.fn) || noCost(node.fn);
      unnamed.set(node.fn, cost);
      cost.total += node.self;
      cost.totalBefore += node.selfBefore;
    }
  }
  const named = sumNodes(nodes, (it) => (callerOf[it.id] === fn && !isSkipped(it) ? it.fn : null));
  return {
    own: sumNodes(nodes, (node) => (node.fn === fn ? fn : null))[0] || noCost(fn),
    callers: sumNodes(nodes, (node) => (node.fn === fn ? callerOf[node.id] : null)),
    callees: [...named, ...unnamed.values()],
  };
}

/**
 * The weight of each line of a function; or, for code without names, of each address.
 * @param {Model} model
 * @param {Stacks[]} allStacks
 * @param {Filter} filter
 * @param {Fn} fn
 * @returns {LineCost[]}
 */
export function lineCosts(model, allStacks, filter, fn) {
  /** @type {Map<string, LineCost>} */
  const lines = new Map();
  for (const stacks of allStacks) {
    const { self } = weigh(model, stacks, filter);
    /** @type {LineCost[][]} For each node, the distinct lines on its stack. */
    const onStack = [[]];
    /** @type {(LineCost | null)[]} For each node, the line that its own weight goes to. */
    const innermost = [null];
    for (let node = 1; node < self.length; ++node) {
      const frame = model.frames[stacks.frame[node]];
      const parent = node - stacks.toParent[node];
      let line = isShown(frame, filter) ? null : innermost[parent];
      if (isShown(frame, filter) && frame.fn === fn) {
        const key = `${frame.address} ${frame.file} ${frame.line}`;
        line = lines.get(key) || { frame, self: 0, total: 0 };
        lines.set(key, line);
      }
      innermost.push(line);
      const outer = onStack[parent];
      onStack.push(line && !outer.includes(line) ? [...outer, line] : outer);
      onStack[node].forEach((it) => (it.total += self[node]));
      if (line) {
        line.self += self[node];
      }
    }
  }
  return Array.from(lines.values()).filter((line) => line.total > 0);
}
