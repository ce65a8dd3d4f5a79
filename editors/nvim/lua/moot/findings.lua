-- Every finding in the quickfix list, with those that have no diagnostic.
local client = require("moot.client")
local notify = require("moot.notify")
local untitled = require("moot.untitled")

local M = {}

local TITLE = "moot findings"
local TYPES = { critical = "E", high = "W", medium = "I", low = "N" }

---@type integer?
local list_id

---@param finding moot.Finding
---@return vim.quickfix.entry
local function entry_of(finding)
  local buffer = finding.uri and untitled.buffer_of(finding.uri)
  local entry = { bufnr = buffer, filename = not buffer and finding.uri and vim.uri_to_fname(finding.uri) or nil }
  if buffer and finding.range then
    entry.lnum, entry.col = finding.range.start.line + 1, untitled.column(buffer, finding.range.start) + 1
  elseif finding.uri and finding.range then
    entry = vim.lsp.util.locations_to_items({ { uri = finding.uri, range = finding.range } }, "utf-16")[1]
    entry.end_lnum, entry.end_col, entry.user_data = nil, nil, nil
  end
  entry.type = finding.state ~= "fixed" and TYPES[finding.severity] or nil
  local standing = (finding.state and finding.state .. ", " or "") .. finding.status
  local raised_by = table.concat(finding.raisedBy, ", ")
  entry.text = notify.one_line(("%s %s (%s; raised by %s)"):format(finding.id, finding.title, standing, raised_by))
  return entry
end

---@return boolean
local function list_exists()
  return list_id ~= nil and vim.fn.getqflist({ id = list_id }).id == list_id
end

function M.open()
  client.request("moot/findings", { fixed = true }, function(findings)
    if #findings == 0 then
      notify.show("there are no findings to list.")
      return
    end
    local is_current = vim.fn.getqflist({ id = 0 }).id == list_id
    vim.fn.setqflist({}, is_current and "r" or " ", { title = TITLE, items = vim.tbl_map(entry_of, findings) })
    list_id = vim.fn.getqflist({ id = 0 }).id
    vim.cmd("botright copen " .. math.min(10, #findings + 1))
  end)
end

---Updates moot's list in place, and leaves the user's other lists alone.
function M.refresh()
  if not list_exists() then
    return
  end
  client.request("moot/findings", { fixed = true }, function(findings)
    if list_exists() then
      local index = vim.fn.getqflist({ id = list_id, idx = 0 }).idx
      vim.fn.setqflist({}, "r", { id = list_id, items = vim.tbl_map(entry_of, findings), idx = index })
    end
  end)
end

---@param backwards boolean
local function step(backwards)
  local buffer = vim.api.nvim_get_current_buf()
  local row, column = unpack(vim.api.nvim_win_get_cursor(0))
  local from = {
    uri = untitled.is_open(buffer) and untitled.uri_of(buffer) or vim.uri_from_bufnr(buffer),
    position = require("moot.code_actions").position(buffer, row - 1, column),
    backwards = backwards,
  }
  client.request("moot/nextFinding", from, function(finding)
    if not finding then
      return notify.show("there is no open finding.")
    end
    local entry = entry_of(finding)
    vim.cmd.normal({ "m'", bang = true })
    vim.cmd("hide buffer " .. (entry.bufnr or vim.fn.bufadd(entry.filename)))
    vim.bo.buflisted = true
    vim.fn.cursor(entry.lnum, entry.col)
    notify.show(entry.text)
  end)
end

function M.next()
  step(false)
end

function M.previous()
  step(true)
end

return M
