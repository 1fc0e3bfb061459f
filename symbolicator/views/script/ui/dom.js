import { formatState } from "../data/address.js";

/**
 * Makes an element, in an HTML or an SVG document. Strings become text, and never markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...(Node | string | false | null | undefined)} children
 */
export function element(tag, className = "", ...children) {
  const made = /** @type {HTMLElementTagNameMap[Tag]} */ (
    document.createElementNS("http://www.w3.org/1999/xhtml", tag));
  if (className) {
    made.className = className;
  }
  return fill(made, children);
}

/**
 * @template {Element} Parent
 * @param {Parent} parent
 * @param {(Node | string | false | null | undefined)[]} children Those that are false are skipped.
 */
export function fill(parent, children) {
  parent.replaceChildren();
  children.forEach((child) => child && parent.append(child));
  return parent;
}

/**
 * @param {string} className
 * @param {string} text
 * @param {() => void} act
 */
export function button(className, text, act, title = "") {
  const made = element("button", className, text);
  made.addEventListener("click", act);
  if (title) {
    made.title = title;
  }
  return made;
}

/**
 * A link to a page of the report, which keeps the reader's switches.
 * @param {string} text
 * @param {Partial<State>} target
 * @param {Go} go
 */
export function link(text, target, go) {
  const made = element("a", "", text);
  made.href = formatState(target);
  made.title = text;
  made.addEventListener("click", (event) => {
    if (!event.ctrlKey && !event.metaKey && !event.shiftKey) {
      event.preventDefault();
      go({ page: "", thread: "", zoom: "", function: "", in: "", ...target });
    }
  });
  return made;
}

/**
 * Text with a bar behind it.
 * @param {string} text
 * @param {number} share From 0 to 1.
 */
export function bar(text, share) {
  const made = element("span", "bar", text);
  made.style.setProperty("--bar", String(Math.min(1, share) || 0));
  return made;
}

/**
 * @param {string} title
 * @param {...(Node | string | false | null | undefined)} children
 */
export function section(title, ...children) {
  return element("section", "", element("h2", "", title), ...children);
}
