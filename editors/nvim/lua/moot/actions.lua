-- What each subcommand of `:Moot` does.
local M = {}

---@class moot.Action
---@field summary string
---@field command? string The server's command.
---@field on_file? "always"|"with_range" When the current file is its target.
---@field argument? "task"|"context"|"runId"|"id"|"findings" Where the rest of the line goes.
---@field choose? boolean Without that, it offers a list.
---@field run? fun() For those that stay in the editor.

---@param module string
---@param name string
---@return fun()
local function call(module, name)
  return function()
    require(module)[name]()
  end
end

local function answer()
  if not require("moot.questions").open() then
    require("moot.notify").show("no question is waiting.")
  end
end

-- stylua: ignore
---@type table<string, moot.Action>
M.by_name = {
  analyze = { summary = "Analyze the code", command = "moot.analyzeSelection", on_file = "always", argument = "task" },
  challenge = { summary = "One tool analyzes, another attacks", command = "moot.challenge", on_file = "always", argument = "task" },
  debate = { summary = "Propose, challenge, defend", command = "moot.debate", on_file = "always", argument = "task" },
  review = { summary = "Have a panel review", command = "moot.review", on_file = "with_range", argument = "context" },
  write = { summary = "Edit by instruction", command = "moot.write", on_file = "always", argument = "task" },
  quick = { summary = "Analyze, decide, execute", command = "moot.quick", on_file = "with_range", argument = "task" },
  discuss = { summary = "Discuss a plan in rounds", command = "moot.discuss", on_file = "with_range", argument = "task" },
  plan = { summary = "Explore, ask, plan, execute", command = "moot.litePlan", on_file = "with_range", argument = "task" },
  ["multi-plan"] = { summary = "Plan with several tools", command = "moot.multiPlan", on_file = "with_range", argument = "task" },
  execute = { summary = "Execute a plan or a task", command = "moot.execute", argument = "task" },
  prompt = { summary = "Run this prompt file", command = "moot.runPrompt", on_file = "always" },
  ["follow-up"] = { summary = "Ask one more question", command = "moot.followUp", argument = "task" },
  ["repeat"] = { summary = "Run the last workflow here", command = "moot.repeat", on_file = "always" },
  resume = { summary = "Go on with a run that was cut off", command = "moot.resume", argument = "runId", choose = true },
  apply = { summary = "Offer a kept change set again", command = "moot.apply", argument = "id", choose = true },
  undo = { summary = "Take back a change set", command = "moot.undo", argument = "id", choose = true },
  cancel = { summary = "Cancel every run", command = "moot.cancel", argument = "runId" },
  clear = { summary = "Remove all findings", command = "moot.clear" },
  report = { summary = "Show the last report", command = "moot.showReport", argument = "runId" },
  fix = { summary = "Have an agent fix findings", command = "moot.fixFinding", argument = "findings" },
  prove = { summary = "Prove a finding with a test", command = "moot.proveFinding", argument = "findings" },
  dismiss = { summary = "Dismiss findings, with a reason", command = "moot.dismissWithReason", argument = "findings" },
  restore = { summary = "Bring back a dismissed finding", command = "moot.restore", argument = "findings" },
  setup = { summary = "Check the tools, or add one", command = "moot.checkSetup" },
  next = { summary = "Go to the next finding", run = call("moot.findings", "next") },
  previous = { summary = "Go to the previous finding", run = call("moot.findings", "previous") },
  runs = { summary = "Pick a run to read", run = call("moot.history", "choose") },
  answer = { summary = "Open the waiting question", run = answer },
  findings = { summary = "List the findings", run = call("moot.findings", "open") },
  panel = { summary = "Show or hide the panel", run = call("moot.panel", "toggle") },
  restart = { summary = "Restart the server", run = call("moot.client", "restart") },
}

---The panel, a file tree, the quickfix list or a terminal, as against text that the user has put there.
---@param buffer integer
---@return boolean
local function is_a_tool_window(buffer)
  local options = vim.bo[buffer]
  return options.buftype ~= ""
    and not (options.modifiable and vim.list_contains({ "nofile", "nowrite" }, options.buftype))
end

---@param buffer integer
---@return boolean
local function has_unnamed_text(buffer)
  return not is_a_tool_window(buffer)
    and table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, true)):find("%S") ~= nil
end

---@param name string
---@param arguments moot.Arguments
function M.run(name, arguments)
  local client, notify = require("moot.client"), require("moot.notify")
  local action = M.by_name[name]
  if not action then
    return notify.error(("there is no subcommand %q. See :help :Moot"):format(name))
  elseif action.run then
    return action.run()
  end

  -- From the panel or the quickfix list, a command means the code beside it.
  local buffer = vim.api.nvim_get_current_buf()
  if is_a_tool_window(buffer) and not arguments.range and vim.fn.winnr("#") > 0 then
    buffer = vim.fn.winbufnr(vim.fn.winnr("#"))
  end
  local untitled = require("moot.untitled")
  local is_about_earlier_work = action.argument == "runId" or action.argument == "id" or action.argument == "findings"
  local workspace = vim.uri_from_fname(client.folder_of(buffer))
  if untitled.is_open(buffer) and (is_about_earlier_work or name == "follow-up") then
    workspace = untitled.uri_of(buffer)
  end
  arguments = vim.tbl_extend("keep", arguments, { workspace = workspace, choose = action.choose })
  local unnamed
  if not arguments.uri and (action.on_file == "always" or (action.on_file and arguments.range)) then
    if client.is_file(buffer) then
      arguments.uri = vim.uri_from_bufnr(buffer)
    elseif arguments.range or has_unnamed_text(buffer) then
      arguments.uri, unnamed = untitled.uri_of(buffer), buffer
    end
  end
  client.request("workspace/executeCommand", { command = action.command, arguments = { arguments } }, nil, unnamed)
end

---What to type for a command that the server suggests.
---@param suggested lsp.Command
---@return string?
function M.spelled(suggested)
  for name, action in pairs(M.by_name) do
    if action.command == suggested.command then
      return ("%s: `:Moot %s`"):format(suggested.title, name)
    end
  end
end

return M
