const KINDS = ["group", "label", "native", "script", "address"];

/**
 * @param {Data} data
 * @returns {Model}
 */
export function decode(data) {
  const functions = data.functions.map(([name, brief, kind, home, line], id) =>
    ({ id, name, brief: brief || name, kind: KINDS[kind], home: data.homes[home], line }));
  const frames = data.frames.map(([fn, flags, place, line = 0, functionLine = 0]) => ({
    fn: functions[fn],
    isInlined: (flags & 1) !== 0,
    isForScripts: (flags & 2) !== 0,
    isIdle: (flags & 4) !== 0,
    address: typeof place === "string" ? place : "",
    file: typeof place === "number" ? place : -1,
    line,
    functionLine,
  }));
  return { data, functions, frames };
}

/**
 * @param {Frame} frame
 * @param {Filter} filter
 */
export function isShown(frame, filter) {
  return frame.fn.kind === "group" ||
    ((filter.withInlined || !frame.isInlined) && (!filter.scriptsOnly || frame.isForScripts));
}

/**
 * Each node's own weight, as far as the filter lets it count; and what there is to choose from.
 * @param {Model} model
 * @param {Stacks} stacks
 * @param {Filter} filter
 */
export function weigh(model, stacks, filter) {
  const count = stacks.frame.length;
  const weights = stacks.self[filter.metric] || [];
  const baselines = stacks.self[filter.baseline] || [];
  const result = {
    self: new Float64Array(count),
    before: new Float64Array(count),
    threads: /** @type {Map<string, number>} */ (new Map()),
    total: 0,
    idle: 0,
    hasNegatives: false,
  };
  const threadOf = [""];
  for (let node = 1; node < count; ++node) {
    const { fn, isIdle } = model.frames[stacks.frame[node]];
    const outer = threadOf[node - stacks.toParent[node]];
    const thread = fn.kind !== "group" ? outer : outer ? `${outer} › ${fn.name}` : fn.name;
    threadOf.push(thread);
    result.hasNegatives = result.hasNegatives || weights[node] < 0 || baselines[node] < 0;
    const weight = Math.max(0, weights[node] || 0);
    const baseline = Math.max(0, baselines[node] || 0);
    const counts = filter.withIdle || !isIdle;
    if (weight > 0 || baseline > 0) {
      result.threads.set(thread, (result.threads.get(thread) || 0) + (counts ? weight : 0));
    }
    if (filter.thread === "" || filter.thread === thread) {
      result.idle += isIdle ? weight : 0;
      result.self[node] = counts ? weight : 0;
      result.before[node] = counts ? baseline : 0;
      result.total += result.self[node];
    }
  }
  return result;
}
