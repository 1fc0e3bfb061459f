import { isShown } from "./model.js";

/** Merges stacks by function. */
export class TreeBuilder {
  /**
   * @param {Model} model
   * @param {Fn} root
   */
  constructor(model, root) {
    this.model = model;
    /** @type {CallNode[]} */
    this.nodes = [];
    /** @type {Map<number, CallNode>} */
    this.known = new Map();
    this.root = this.addNode(null, root);
  }

  /**
   * @param {CallNode | null} parent
   * @param {Fn} fn
   */
  addNode(parent, fn) {
    /** @type {CallNode} */
    const node = {
      id: this.nodes.length, fn, parent, children: [], depth: parent ? parent.depth + 1 : 0,
      self: 0, total: 0, selfBefore: 0, totalBefore: 0,
    };
    this.nodes.push(node);
    return node;
  }

  /**
   * A run of one library's frames without names is one node.
   * @param {CallNode} parent
   * @param {Fn} fn
   */
  child(parent, fn) {
    if (fn === parent.fn && fn.kind === "address") {
      return parent;
    }
    const key = parent.id * this.model.functions.length + fn.id;
    const node = this.known.get(key) || this.addNode(parent, fn);
    this.known.set(key, node);
    return node;
  }

  /**
   * The weight of a frame that is not shown goes to its caller.
   * @param {Stacks} stacks
   * @param {Filter} filter
   * @param {{self: Float64Array, before: Float64Array}} weights
   */
  add(stacks, filter, weights) {
    const places = [this.root];
    for (let node = 1; node < stacks.frame.length; ++node) {
      const frame = this.model.frames[stacks.frame[node]];
      const caller = places[node - stacks.toParent[node]];
      const place = isShown(frame, filter) ? this.child(caller, frame.fn) : caller;
      place.self += weights.self[node];
      place.selfBefore += weights.before[node];
      places.push(place);
    }
  }

  /**
   * The nodes that weigh anything, each before its callees.
   * @param {boolean} byName The order of callees, which otherwise is by weight.
   */
  finish(byName) {
    for (const node of this.nodes.slice().reverse()) {
      node.total += node.self;
      node.totalBefore += node.selfBefore;
      if (node.parent && node.total + node.totalBefore > 0) {
        node.parent.total += node.total;
        node.parent.totalBefore += node.totalBefore;
        node.parent.children.push(node);
      }
    }
    const nodes = this.nodes.filter((node) => !node.parent || node.total + node.totalBefore > 0);
    nodes.forEach((node, id) => {
      node.id = id;
      node.children.sort((a, b) =>
        (byName ? 0 : b.total - a.total) || (a.fn.name < b.fn.name ? -1 : 1));
    });
    return nodes;
  }
}

/**
 * The tree with the functions in which samples end at its top, and their callers below them.
 * @param {Model} model
 * @param {CallNode[]} nodes
 * @param {boolean} byName
 * @returns {{nodes: CallNode[], cutAt: number}} `cutAt` is the last level, if a huge tree was cut.
 */
export function invert(model, nodes, byName, mostNodes = 1000000) {
  const leaves = nodes.filter((node) => node.self + node.selfBefore > 0);
  const mostLevels = Math.max(8, Math.floor(mostNodes / leaves.length));
  const builder = new TreeBuilder(model, nodes[0].fn);
  let cutAt = 0;
  for (const leaf of leaves) {
    let place = builder.root;
    let node = leaf;
    for (; node.parent && place.depth < mostLevels; node = node.parent) {
      place = builder.child(place, node.fn);
    }
    cutAt = node.parent ? mostLevels : cutAt;
    place.self += leaf.self;
    place.selfBefore += leaf.selfBefore;
  }
  const inverted = builder.finish(byName);
  for (const node of inverted) {
    node.self = node.depth === 1 ? node.total : 0;
    node.selfBefore = node.depth === 1 ? node.totalBefore : 0;
  }
  return { nodes: inverted, cutAt };
}
