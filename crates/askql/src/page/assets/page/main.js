// Finds out who the caller is, and shows the sign-in form, a failure or their workspace.

import { repaintCharts } from "../answer/canvas.js";
import { byId, fill } from "../answer/dom.js";
import {
  credentialEvents,
  getCaller,
  hasCredential,
  messageOf,
  NotSignedIn,
  setCredential,
} from "./api.js";
import { Workspace } from "./workspace.js";

const sourcePicker = byId("source", HTMLSelectElement);
const credentialInput = byId("credential", HTMLInputElement);

/** @type {Workspace | undefined} */
let workspace;

/** @param {"loading" | "sign-in" | "failure" | "workspace"} screen */
function show(screen) {
  workspace?.close();
  workspace = undefined;
  for (const part of document.querySelectorAll("[data-screen]")) {
    part.toggleAttribute("hidden", part.getAttribute("data-screen") !== screen);
  }
}

async function start() {
  try {
    if (!JSON.rawJSON)
      throw new Error("This browser is too old to keep numbers exact. Please update it.");
    enter(await getCaller());
  } catch (error) {
    if (error instanceof NotSignedIn) return;
    show("failure");
    byId("failure-reason", HTMLElement).textContent = messageOf(error);
  }
}

/** @param {Caller} caller */
function enter(caller) {
  if (caller.sources.length === 0) {
    if (hasCredential()) return signOut("No source is open to that credential.");
    throw new Error("No source is open to you.");
  }
  byId("caller", HTMLElement).textContent = [caller.tenant, caller.user]
    .filter(Boolean)
    .join(" · ");
  byId("sign-out", HTMLElement).hidden = !hasCredential();
  fill(sourcePicker, ...caller.sources.map(({ name }) => new Option(name, name)));
  sourcePicker.disabled = caller.sources.length === 1;
  const open = () => {
    show("workspace");
    const source = caller.sources[sourcePicker.selectedIndex];
    workspace = source && new Workspace(caller, source);
  };
  sourcePicker.onchange = open;
  open();
}

/** @param {string} reason */
function signOut(reason) {
  setCredential(null);
  show("sign-in");
  fill(sourcePicker);
  fill(byId("caller", HTMLElement));
  byId("sign-in-error", HTMLElement).textContent = reason;
  credentialInput.focus();
}

/** @param {"schema" | "history"} chosen */
function showPanel(chosen) {
  for (const name of ["schema", "history"]) {
    byId(name, HTMLElement).hidden = name !== chosen;
    byId(`show-${name}`, HTMLElement).ariaPressed = String(name === chosen);
  }
}

byId("sign-in", HTMLFormElement).onsubmit = (event) => {
  event.preventDefault();
  setCredential(credentialInput.value.trim().replace(/^Bearer\s+/i, ""));
  credentialInput.value = "";
  show("loading");
  start();
};
credentialEvents.addEventListener("expired", (event) => {
  const reason = /** @type {CustomEvent<string>} */ (event).detail;
  signOut(hasCredential() ? `That credential was not accepted: ${reason}` : "");
});
byId("sign-out", HTMLElement).onclick = () => signOut("");
byId("retry", HTMLElement).onclick = start;
byId("show-schema", HTMLElement).onclick = () => showPanel("schema");
byId("show-history", HTMLElement).onclick = () => showPanel("history");
matchMedia("(prefers-color-scheme: dark)").onchange = repaintCharts;
start();
