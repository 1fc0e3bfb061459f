import { formatAmount, formatShare } from "../data/format.js";
import { element, fill } from "./dom.js";

/** The choices of what the graph and the tables show. Only those that would change it appear. */
export class Switches {
  /** @param {Go} go */
  constructor(go) {
    this.go = go;
    this.element = element("div", "toolbar switches");
  }

  /**
   * @param {Scene} scene
   * @param {State} state
   */
  update(scene, state) {
    const { model: { data, frames }, filter, threads, idle } = scene;
    const focused = this.element.querySelector(":focus");
    const all = scene.nodes[0].total + (filter.withIdle ? 0 : idle);
    const threadNames = Array.from(new Set([...threads.keys(), filter.thread])).filter(Boolean)
      .sort((a, b) => (threads.get(b) || 0) - (threads.get(a) || 0));
    fill(this.element, [
      !data.comparison && data.metrics.length > 1 &&
        this.menu("metric", "Metric", data.metrics[filter.metric].name, data.metrics.map(
          ({ name, unit }) => [name, name === unit ? name : `${name} (${unit})`])),
      (threadNames.length > 1 || filter.thread !== "") &&
        this.menu("thread", "Thread", filter.thread, [["", "All threads"], ...threadNames.map(
          (name) => [name, `${name} (${formatAmount(threads.get(name) || 0)})`])]),
      this.menu("order", "Order", state.order, [["", "By weight"], ["name", "By name"]]),
      data.comparison && this.menu("widths", "Widths", state.widths,
        [["", "Widths: after"], ["before", "Widths: before"]]),
      this.toggle("inverted", "Inverted", state.inverted !== "", "yes", ""),
      idle > 0 &&
        this.toggle("idle", `Idle samples (${formatShare(idle, all)})`, filter.withIdle, "show",
          "hide"),
      !data.comparison && frames.some((frame) => frame.isInlined) &&
        this.toggle("inlined", "Inlined frames", filter.withInlined, "", "hide"),
      frames.some((frame) => frame.isForScripts) &&
        this.toggle("scripts", "Scripts only", filter.scriptsOnly, "only", ""),
    ]);
    const again = focused && this.element.querySelector(`[name=${focused.getAttribute("name")}]`);
    if (again instanceof HTMLElement) {
      again.focus();
    }
  }

  /**
   * @param {keyof State} key
   * @param {string} title
   * @param {string} chosen
   * @param {string[][]} choices Each a value and its words.
   */
  menu(key, title, chosen, choices) {
    const menu = fill(element("select"), choices.map(([value, words]) =>
      Object.assign(element("option", "", words), { value })));
    Object.assign(menu, { name: key, title, value: chosen });
    menu.addEventListener("change", () => this.go({ [key]: menu.value }));
    return menu;
  }

  /**
   * @param {keyof State} key
   * @param {string} words
   * @param {boolean} checked
   * @param {string} on
   * @param {string} off
   */
  toggle(key, words, checked, on, off) {
    const box = Object.assign(element("input"), { type: "checkbox", name: key, checked });
    box.addEventListener("change", () => this.go({ [key]: box.checked ? on : off }));
    return element("label", "", box, words);
  }
}
