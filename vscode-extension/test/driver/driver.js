// A second extension, through which the scenario reaches VS Code's API as Copilot or any other extension would.

const { createServer } = require("node:http");
const { json } = require("node:stream/consumers");
const vscode = require("vscode");

exports.activate = () => {
  // Closing it would remove the socket, which after a reload belongs to the next window.
  const server = createServer(async (request, response) => {
    const { source, parameters } = await json(request);
    try {
      response.end(JSON.stringify({ value: await eval(`(${source})`)(vscode, ...parameters) }));
    } catch (error) {
      response.end(JSON.stringify({ error: String(error) }));
    }
  }).listen(process.env.DRIVER_SOCKET);
  server.unref();
};
