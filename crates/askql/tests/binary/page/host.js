// A stand-in MCP host. It frames an App as the extension prescribes, and passes it one tool result.
// The frame has no origin to read it through, so a script added to it reports what it shows.
function showApp(html, toolResult) {
  const policy = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'";
  const report = () => {
    addEventListener("message", ({ data }) => {
      if (data.click) document.querySelector(data.click).click();
    });
    setInterval(() => {
      const cells = [...document.querySelectorAll("td")].map((cell) => cell.textContent);
      const bars = Object.values(Chart.instances)[0]?.data.datasets[0].data;
      const { colorScheme } = getComputedStyle(document.documentElement);
      parent.postMessage({ method: "shown", params: { cells, bars, colorScheme } }, "*");
    }, 50);
  };
  const frame = document.createElement("iframe");
  frame.sandbox = "allow-scripts";
  frame.width = 700;
  frame.csp = policy;
  frame.srcdoc = `${html}<script>(${report})()</script>`;

  /** The latest parameters that the App sent with each method. */
  window.heard = {};
  window.tell = (message) => frame.contentWindow.postMessage({ jsonrpc: "2.0", ...message }, "*");
  addEventListener("message", ({ data: { id, method, params } }) => {
    window.heard[method ?? id] = params ?? "answered";
    if (method === "ui/initialize") {
      const result = {
        protocolVersion: params.protocolVersion,
        hostInfo: { name: "stand-in", version: "1" },
        hostCapabilities: { downloadFile: {} },
        hostContext: { theme: "dark" },
      };
      window.tell({ id, result });
    } else if (method === "ui/notifications/initialized") {
      window.tell({ method: "ui/notifications/tool-input", params: { arguments: {} } });
      window.tell({ method: "ui/notifications/tool-result", params: toolResult });
    } else if (method === "ui/notifications/size-changed") {
      frame.height = params.height;
    }
  });
  document.body.append(frame);
}
