-- Routes each message from the server to the module that shows it.
local notify = require("moot.notify")

local M = {}

---Neovim 0.12 decodes null as `vim.NIL`, which is truthy; 0.11 leaves the field out.
---@param value any
---@return any
function M.without_nulls(value)
  if type(value) == "table" then
    for key, item in pairs(value) do
      value[key] = M.without_nulls(item)
    end
  end
  if value ~= vim.NIL then
    return value
  end
end

---@param update moot.RunUpdate
local function on_run(update)
  local runs = require("moot.runs")
  local previous = runs.get(update.runId)
  local run = runs.update(update)
  if run.state ~= "waiting" then
    require("moot.questions").withdraw(run.runId)
  end
  if runs.is_over(run) then
    require("moot.diff").close(run.runId)
    -- The server writes to disk what an editor cannot save byte for byte.
    vim.iter(vim.api.nvim_list_bufs()):each(require("moot.edit").reload)
  end
  require("moot.panel").on_update(run, previous)
  local next_step = run.action
    and run.action.command ~= "moot.showReport"
    and require("moot.actions").spelled(run.action)
  if run.state == "failed" then
    notify.error(run.cause or run.message or "the run failed.", next_step or nil)
  elseif runs.is_over(run) then
    notify.show(run.message or run.state, nil, next_step or nil)
  end
  vim.api.nvim_exec_autocmds("User", {
    pattern = "MootRun",
    modeline = false,
    data = { runId = run.runId, title = run.title, state = run.state },
  })
end

---No final state will come for the runs of a server that has gone.
function M.server_stopped()
  require("moot.untitled").close_all()
  for _, run in ipairs(require("moot.runs").active()) do
    local steps = vim.tbl_map(function(step)
      return step.state == "running" and vim.tbl_extend("force", step, { state = "failed" }) or step
    end, run.steps)
    local message = "The server stopped. :Moot resume goes on with this run."
    on_run({ runId = run.runId, title = run.title, state = "failed", steps = steps, message = message })
  end
end

---@type table<string, fun(params: any, client: vim.lsp.Client): any>
local handlers = {
  ["moot/run"] = on_run,
  ["moot/ask"] = function(question)
    return require("moot.questions").ask(question)
  end,
  ["moot/show"] = function(show)
    require("moot.panel").show_file(show)
  end,
  ["moot/diff"] = function(diff)
    require("moot.diff").open(diff)
  end,
  ["moot/save"] = function(params)
    require("moot.edit").save(params.uris)
  end,
  ["moot/runsChanged"] = function()
    require("moot.panel").refresh_recorded()
  end,
  ["moot/findingsChanged"] = function()
    require("moot.findings").refresh()
  end,
  ["workspace/applyEdit"] = function(params, client)
    local problem = require("moot.edit").apply(params.edit)
    require("moot.requests").flush_changes(client)
    return { applied = problem == nil, failureReason = problem }
  end,
  ["window/showMessage"] = function(params)
    local levels = { vim.log.levels.ERROR, vim.log.levels.WARN }
    if levels[params.type] then
      require("moot.runs").add_warning(params.message)
      require("moot.panel").redraw()
    end
    notify.show(params.message, levels[params.type])
  end,
}

---@type table<string, lsp.Handler>
M.by_method = vim.tbl_map(function(handler)
  return function(_, params, context)
    local client = vim.lsp.get_client_by_id(context.client_id)
    if not client or client:is_stopped() then
      return vim.NIL
    end
    return handler(M.without_nulls(params), client) or vim.NIL
  end
end, handlers)

M.by_method["textDocument/publishDiagnostics"] = function(err, params, context)
  if vim.startswith(params.uri, "untitled:") then
    return require("moot.untitled").show_diagnostics(params)
  end
  return vim.lsp.handlers["textDocument/publishDiagnostics"](err, params, context)
end

return M
