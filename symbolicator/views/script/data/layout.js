/**
 * The boxes of each row, from left to right, in shares of the graph's width. The callers of the
 * zoomed frame fill their rows.
 * @param {CallNode} zoomed
 * @param {(node: CallNode) => number} widthOf
 * @param {number} narrowest The least share that gets a box of its own.
 * @returns {Box[][]}
 */
export function layOut(zoomed, widthOf, narrowest) {
  const whole = widthOf(zoomed);
  /** @type {Box[][]} */
  const rows = [];
  for (let node = /** @type {CallNode | null} */ (zoomed); node; node = node.parent) {
    rows.push([{ node, left: 0, width: 1, narrow: null }]);
  }
  rows.reverse();
  for (;;) {
    /** @type {Box[]} */
    const row = [];
    for (const caller of rows[rows.length - 1].filter((box) => !box.narrow)) {
      let left = caller.left;
      /** @type {Box | null} */
      let run = null;
      for (const node of caller.node.children.filter((child) => widthOf(child) > 0)) {
        const width = widthOf(node) / whole;
        if (width >= narrowest) {
          row.push({ node, left, width, narrow: null });
          run = null;
        } else if (run && run.narrow) {
          run.narrow.push(node);
          run.width += width;
          run.node = widthOf(node) > widthOf(run.node) ? node : run.node;
        } else {
          row.push((run = { node, left, width, narrow: [node] }));
        }
        left += width;
      }
    }
    if (row.length === 0) {
      return rows;
    }
    rows.push(row);
  }
}

/**
 * The outermost frame to zoom to, in which `node` is wide enough to read.
 * @param {CallNode} node
 * @param {(node: CallNode) => number} widthOf
 */
export function zoomToRead(node, widthOf) {
  let zoom = node;
  while (zoom.parent && widthOf(node) >= 0.08 * widthOf(zoom.parent)) {
    zoom = zoom.parent;
  }
  return zoom;
}
