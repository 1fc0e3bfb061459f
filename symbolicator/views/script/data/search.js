/**
 * @param {string} query
 * @param {boolean} isPattern Whether it is a regular expression, and not plain text.
 * @returns {((fn: Fn) => boolean) | null} Null for a pattern that is none.
 */
export function matcherFor(query, isPattern) {
  try {
    const source = isPattern ? query : query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
    const pattern = new RegExp(source, "i");
    return (fn) => query !== "" && fn.kind !== "group" && pattern.test(fn.name);
  } catch (error) {
    return null;
  }
}

/**
 * @param {Model} model
 * @param {CallNode[]} nodes
 * @param {(fn: Fn) => boolean} matcher
 * @param {(node: CallNode) => number} widthOf
 */
export function findMatches(model, nodes, matcher, widthOf) {
  const matchesFunction = model.functions.map(matcher);
  const isWithinMatch = new Uint8Array(nodes.length);
  const leadsToMatch = new Uint8Array(nodes.length);
  /** @type {CallNode[]} Those within a match are the same samples again. */
  const outermost = [];
  for (const node of nodes) {
    const isWithin = node.parent !== null && isWithinMatch[node.parent.id] === 1;
    const matches = matchesFunction[node.fn.id];
    isWithinMatch[node.id] = Number(isWithin || matches);
    if (matches && !isWithin && widthOf(node) > 0) {
      outermost.push(node);
    }
    /** @type {CallNode | null} */
    let step = matches ? node : null;
    for (; step && !leadsToMatch[step.id]; step = step.parent) {
      leadsToMatch[step.id] = 1;
    }
  }
  return {
    outermost: outermost.sort((a, b) => widthOf(b) - widthOf(a)),
    weight: outermost.reduce((sum, node) => sum + widthOf(node), 0),
    /** @param {Box} box */
    marks: (box) => (box.narrow
      ? box.narrow.some((node) => leadsToMatch[node.id])
      : matchesFunction[box.node.fn.id]),
  };
}
