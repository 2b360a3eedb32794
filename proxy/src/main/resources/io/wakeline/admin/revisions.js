// The table of revisions, and its filter, which lives in the URL so that it survives Back and a reload.
import { keyOf } from "./api.js";
import { $, element, fill, hoursSaved, link, nameOf, say, share, state, when } from "./draw.js";

// Few, so that what follows the table stays within reach.
const FIRST_ROWS = matchMedia("(max-width: 48rem)").matches ? 6 : 12;
const MORE_ROWS = 100;
const URGENCY = ["failed", "waking", "draining", "awake", "paused", "asleep"];

let rows = FIRST_ROWS;
let shown;

export function showRevisions(view) {
  shown = view;
  const { app, activity, revisions } = view;
  const words = app ? [] : $("#filter").value.toLowerCase().split(/\s+/);
  const figures = new Map(activity.revisions.map(one => [keyOf(one), one]));
  const chosen = revisions
    .filter(one => words.every(word => matches(one, figures.get(keyOf(one))?.hosts ?? [], word)))
    .sort((a, b) => URGENCY.indexOf(a.state) - URGENCY.indexOf(b.state) || (keyOf(a) < keyOf(b) ? -1 : 1));
  const focused = document.activeElement.closest("tr")?.dataset.key;
  const listed = chosen.filter((one, place) => app || place < rows || keyOf(one) === focused);
  say($("#listed"), !app ? "Apps" : revisions.some(one => one.members) ? "Members" : "Revisions");
  $("#filter").hidden = !!app;
  $("table").classList.toggle("queues", revisions.some(one => one.queue || one.members?.some(member => member.queue)));
  const note = one => (one.members ? ` (environment of ${one.members.length})` : one.weight === 100 ? "" : ` (${one.weight}%)`);
  fill($("#revisions"), listed.flatMap(one => [
    row(keyOf(one), one, element("td", {}, link(one), note(one)), figures.get(keyOf(one))),
    ...((app && one.members) || []).map(member => row("member " + keyOf(member), member, element("td", { class: "member" }, member.name)))]));
  const more = chosen.length - listed.length;
  say($("#more"), !revisions.length ? "There are no apps yet." : !chosen.length ? "No app matches." : more ? `${more.toLocaleString()} more.` : "");
  $("#show-more").hidden = !more;
}

function matches(one, hosts, word) {
  const host = word.replace(/^https?:\/\/|[:/].*/g, "");
  const names = [nameOf(one), one.state, ...hosts, ...(one.members ?? []).map(member => member.name)];
  return names.some(name => name.toLowerCase().includes(word))
    || hosts.some(its => its === host || (its.startsWith("*.") && host.endsWith(its.slice(1))));
}

function row(key, one, name, figures) {
  const cell = (label, value, attributes) => element("td", { "data-label": label, ...attributes }, value);
  const period = figures?.since ? { title: "since " + when(figures.since) } : {};
  return element("tr", { "data-key": key }, name, element("td", {}, state(one.state)),
    cell("waiting", one.held), cell("being served", one.inFlight), jobs(one.queue), cell("ready", `${one.ready} of ${one.desired ?? "?"}`),
    cell("asleep", share(figures), period), cell("hours saved", hoursSaved(figures), period),
    element("td", {}, ...order(one.order), one.order?.kind === "keep-awake" && /^ordered awake until [^;]*$/.test(one.reason) ? "" : one.reason));
}

function jobs(queue) {
  return element("td", queue ? { class: "jobs", "data-label": "jobs", title: queue.url } : { class: "jobs" },
    !queue ? "" : queue.unknown ? "unknown" : `${queue.waiting.toLocaleString()} waiting, ${queue.reserved.toLocaleString()} reserved`);
}

function order(its) {
  if (!its) return [];
  const words = its.kind === "keep-awake" ? "Kept awake until" : `An order to ${its.kind} stands until`;
  return [element("b", {}, `${words} ${when(its.until)}`)];
}

$("#filter").value = new URLSearchParams(location.search).get("filter") ?? "";
$("#filter").addEventListener("input", ({ target }) => {
  rows = FIRST_ROWS;
  if (shown) showRevisions(shown);
  history.replaceState(null, "", location.pathname + (target.value ? "?" + new URLSearchParams({ filter: target.value }) : ""));
});
$("#show-more").addEventListener("click", () => {
  rows += MORE_ROWS;
  showRevisions(shown);
});
