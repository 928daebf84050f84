const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/**
 * @param {vscode.ExtensionContext} context
 * @returns {Promise<void>}
 */
exports.activate = function (context) {
  const command = vscode.workspace.getConfiguration("rulesmith").get("path", "rulesmith");
  const client = new LanguageClient("rulesmith", { command, args: ["lsp"] }, { documentSelector: ["rulesmith"] });
  context.subscriptions.push(client);
  return client.start();
};
