// Starts `bloss lsp` for VS Code.
const { spawnSync } = require("node:child_process");
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @type {LanguageClient | undefined} */
let client;

/** @returns {Promise<void>} */
exports.activate = async () => {
  const command = vscode.workspace.getConfiguration("bloss").get("path", "bloss");
  const { error } = spawnSync(command, ["--version"]);
  if (error) {
    vscode.window.showErrorMessage(`Cannot run "${command}" (${error.code}). Set bloss.path to the bloss executable.`);
    return;
  }
  const documentSelector = ["file", "untitled"].map((scheme) => ({ scheme, language: "bloss" }));
  client = new LanguageClient("bloss", "bloss", { command, args: ["lsp"] }, { documentSelector });
  await client.start();
};

/** @returns {Promise<void> | undefined} */
exports.deactivate = () => client?.stop();
