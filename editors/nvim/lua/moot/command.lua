-- `:Moot` and the `<Plug>` maps.
local actions = require("moot.actions")

local M = {}

---@param value string
---@return integer?
local function number(value)
  return value:find("^%d+$") and tonumber(value) or nil
end

---@param value string
---@return string[]
local function list(value)
  return vim.split(value, ",", { trimempty = true })
end

---How each flag's value is read, or `true` for one that takes none. `--task-id` sets `taskId`.
---@type table<string, true|fun(value: string): any>
M.flags = {
  agent = tostring,
  base = tostring,
  commit = tostring,
  commits = tostring,
  context = tostring,
  ["dry-run"] = true,
  executor = tostring,
  explore = true,
  full = true,
  mode = tostring,
  ["plan-only"] = true,
  pr = number,
  review = tostring,
  rounds = number,
  rule = tostring,
  staged = true,
  ["task-id"] = tostring,
  tools = list,
  yes = true,
}

---@param text string
---@return string word Without its quotes.
---@return string rest
local function next_word(text)
  local _, quoted, rest = text:match("^(['\"])(.-)%1%s*(.*)$")
  if quoted then
    return quoted, rest
  end
  return text:match("^(%S*)%s*(.*)$")
end

---Flags count only before the task, so that a task can speak of flags.
---@param action moot.Action
---@param text string
---@return moot.Arguments? arguments
---@return string? problem
local function parse(action, text)
  local arguments = {}
  while text:find("^%-[-y]") do
    local flag, rest = text:match("^([^%s=]+)=?%s*(.*)$")
    local name = flag == "-y" and "yes" or flag:sub(3)
    local read, field = M.flags[name], name:gsub("%-(%l)", string.upper)
    text = rest
    if flag == "--" then
      break
    elseif not read then
      return nil, ("there is no flag %s. See :help moot-flags"):format(flag)
    elseif read == true then
      arguments[field] = true
    else
      local value
      value, text = next_word(text)
      arguments[field] = value ~= "" and read(value) or nil
      if not arguments[field] then
        return nil, flag .. (read == number and " needs a number." or " needs a value.")
      end
    end
  end
  if text == "%" then
    if not require("moot.client").is_file(0) then
      return nil, "`%` is no file here. Select the text instead."
    end
    arguments.uri = vim.uri_from_bufnr(0)
  elseif text ~= "" and not action.argument then
    return nil, ("unexpected %q. See :help :Moot"):format(text)
  elseif text ~= "" and action.argument == "findings" then
    arguments.findings = vim.split(text, "[%s,]+", { trimempty = true })
  elseif text ~= "" then
    arguments[action.argument] = text
  end
  return arguments
end

---@param first integer
---@param last integer
---@return lsp.Range
local function range_of_lines(first, last)
  local position = require("moot.code_actions").position
  return { start = position(0, first - 1, 0), ["end"] = position(0, last - 1, vim.v.maxcol) }
end

---Ends Visual mode.
---@return lsp.Range
local function take_selection()
  local position = require("moot.code_actions").position
  local mode = vim.fn.mode()
  local region = vim.fn.getregionpos(vim.fn.getpos("v"), vim.fn.getpos("."), { type = mode })
  local first, last = region[1][1], region[#region][2]
  vim.cmd.normal({ vim.keycode("<Esc>"), bang = true })
  if mode ~= "v" then
    return range_of_lines(first[2], last[2])
  end
  return { start = position(0, first[2] - 1, math.max(0, first[3] - 1)), ["end"] = position(0, last[2] - 1, last[3]) }
end

local MENU =
  { "challenge", "debate", "analyze", "review", "write", "quick", "plan", "findings", "panel", "runs", "setup" }

---A bare `:Moot`: the waiting question, or else the most used subcommands.
---@param range lsp.Range?
local function open_menu(range)
  if not range and require("moot.questions").open() then
    return
  end
  local options = vim.tbl_map(function(name)
    return { id = name, label = name, description = actions.by_name[name].summary }
  end, MENU)
  local question = { runId = "", header = "Start", question = "What should moot do?", kind = "one", options = options }
  require("moot.questions").choose(question, function(answer)
    if answer then
      actions.run(answer.ids[1], { range = range })
    end
  end)
end

---@param command vim.api.keyset.create_user_command.command_args
local function execute(command)
  local range = command.range > 0 and range_of_lines(command.line1, command.line2) or nil
  local name, rest = vim.trim(command.args):match("^(%S*)%s*(.*)$")
  if name == "" then
    return open_menu(range)
  elseif not actions.by_name[name] then
    return actions.run(name, {})
  end
  local arguments, problem = parse(actions.by_name[name], rest)
  if arguments then
    arguments.range = range
    actions.run(name, arguments)
  else
    require("moot.notify").error(assert(problem))
  end
end

function M.setup()
  vim.api.nvim_create_user_command("Moot", execute, {
    nargs = "*",
    range = true,
    desc = "Set your AI coding tools against each other",
    complete = function(lead, line, column)
      return require("moot.complete").command(lead, line:sub(1, column))
    end,
  })
  for name, action in pairs(actions.by_name) do
    local plug, options = ("<Plug>(moot-%s)"):format(name), { desc = "moot: " .. action.summary }
    vim.keymap.set("n", plug, function()
      actions.run(name, {})
    end, options)
    vim.keymap.set("x", plug, function()
      actions.run(name, { range = take_selection() })
    end, options)
  end
end

return M
