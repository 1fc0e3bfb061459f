const AMOUNT_FORMATS = [0, 1, 2].map(
  (digits) => new Intl.NumberFormat("en", { maximumFractionDigits: digits }));

/**
 * With as many decimals as are worth reading.
 * @param {number} value
 */
export function formatAmount(value) {
  const size = Math.abs(value);
  return size < 0.005 ? "0" : AMOUNT_FORMATS[size >= 100 ? 0 : size >= 1 ? 1 : 2].format(value);
}

/** @param {number} value */
export function formatSigned(value) {
  return (value >= 0.005 ? "+" : "") + formatAmount(value);
}

/** @type {(part: number, whole: number) => string} */
export const formatShare = (part, whole) => `${(whole > 0 ? 100 * part / whole : 0).toFixed(1)}%`;

/** @type {(count: number, noun: string) => string} */
export const formatCount = (count, noun) =>
  `${formatAmount(count)} ${noun}${count === 1 ? "" : "s"}`;

/**
 * "+12.5%", "×80" or "new".
 * @param {number} before
 * @param {number} after
 */
export function formatRatio(before, after) {
  if (before <= 0) {
    return after > 0 ? "new" : "";
  }
  return after >= 10 * before
    ? `×${formatAmount(Math.round(after / before))}`
    : (after >= before ? "+" : "") + formatShare(after - before, before);
}

/** @param {string} path */
export function baseName(path) {
  return path.replace(/\?.*/, "").split(/[/\\]/).pop() || path;
}

/** @param {Fn} fn */
export function homeOf(fn) {
  return baseName(fn.home) + (fn.line > 0 ? `:${fn.line}` : "");
}

/**
 * FNV-1a, which goes on from `hash`.
 * @param {string} text
 */
export function hashText(text, hash = 0x811c9dc5) {
  for (let at = 0; at < text.length; ++at) {
    hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  }
  return hash >>> 0;
}
