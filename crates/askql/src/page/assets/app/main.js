// The MCP App: shows the tool result that its host passes in. The two speak JSON-RPC by postMessage.

import { discardCharts, repaintCharts } from "../answer/canvas.js";
import { byId, element, fill } from "../answer/dom.js";
import { colouredSql, faultIndex } from "../answer/sql.js";
import { answerView, notice } from "../answer/view.js";

/**
 * @typedef {{ theme?: string }} HostContext
 * @typedef {{ hostCapabilities?: { downloadFile?: object }, hostContext?: HostContext }} Host
 * @typedef {{ structuredContent?: Answer, content?: { text?: string }[] }} ToolResult
 */

const PROTOCOL_VERSION = "2026-01-26";
const INITIALIZE_ID = 0;
const METHOD_NOT_FOUND = -32601;

const app = byId("app", HTMLElement);
let lastId = INITIALIZE_ID;
let canDownload = false;

/** @param {object} message */
function send(message) {
  // A sandboxed frame cannot know its host's origin.
  parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
}

/** @param {Host} host */
function onInitialized({ hostCapabilities, hostContext }) {
  canDownload = hostCapabilities?.downloadFile !== undefined;
  applyTheme(hostContext ?? {});
  send({ method: "ui/notifications/initialized", params: {} });
  new ResizeObserver(() => {
    const height = Math.ceil(document.body.getBoundingClientRect().height);
    send({ method: "ui/notifications/size-changed", params: { height } });
  }).observe(document.body);
}

/** @param {HostContext} context */
function applyTheme({ theme }) {
  if (!theme) return;
  document.documentElement.style.colorScheme = theme;
  repaintCharts();
}

/** @param {ToolResult} result */
function showResult({ structuredContent: answer, content }) {
  discardCharts(app);
  if (!answer) {
    const text = content?.map((block) => block.text ?? "").join("\n");
    return fill(app, notice("error", "No answer", null, element("p", {}, text)));
  }
  const sql =
    answer.sql &&
    element(
      "details",
      { open: answer.rejected },
      element("summary", {}, "SQL"),
      element(
        "div",
        { className: "sql" },
        element("pre", {}, colouredSql(answer.sql, faultIndex(answer))),
      ),
    );
  fill(app, answerView(answer, canDownload ? downloadThroughHost : undefined), sql);
}

/** @param {import("../answer/csv.js").CsvFile} file */
function downloadThroughHost({ name, text }) {
  const resource = { uri: `file:///${name}`, mimeType: "text/csv", text };
  send({
    id: ++lastId,
    method: "ui/download-file",
    params: { contents: [{ type: "resource", resource }] },
  });
}

addEventListener("message", ({ source, data }) => {
  if (source !== parent || data?.jsonrpc !== "2.0") return;
  const { id, method, params, result } = data;
  switch (method) {
    case undefined:
      return id === INITIALIZE_ID && result && onInitialized(result);
    case "ui/notifications/tool-result":
      return showResult(params);
    case "ui/notifications/tool-cancelled":
      return fill(app, element("p", { className: "progress" }, "Stopped."));
    case "ui/notifications/host-context-changed":
      return applyTheme(params);
    case "ping":
    case "ui/resource-teardown":
      return send({ id, result: {} });
    default:
      return (
        id !== undefined &&
        send({ id, error: { code: METHOD_NOT_FOUND, message: "Method not found" } })
      );
  }
});
matchMedia("(prefers-color-scheme: dark)").onchange = repaintCharts;

send({
  id: INITIALIZE_ID,
  method: "ui/initialize",
  params: {
    appInfo: { name: "askql", version: app.dataset.version },
    appCapabilities: {},
    protocolVersion: PROTOCOL_VERSION,
  },
});
