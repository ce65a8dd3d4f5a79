-- The latest state of each run.
local M = {}

---@class moot.Run: moot.RunUpdate
---@field words table<string|integer, string> What each step has said.
---@field warnings string[]
---@field updated_at integer
---@field recorded? boolean It is known from the history alone, and is not this editor's to answer or cancel.

M.KEPT = 30
local KEPT_BYTES_OF_A_STREAM = 16 * 1024

---@type moot.Run[] Oldest first.
local runs = {}

---@param id string?
---@return moot.Run? run
---@return integer? index
function M.get(id)
  for index, run in ipairs(runs) do
    if run.runId == id then
      return run, index
    end
  end
end

---@return moot.Run[]
function M.all()
  return runs
end

---@param run moot.Run
---@return boolean
function M.is_over(run)
  return run.recorded or (run.state ~= "running" and run.state ~= "waiting")
end

---@return moot.Run[]
function M.active()
  return vim.tbl_filter(function(run)
    return not M.is_over(run)
  end, runs)
end

---@param update moot.RunUpdate
---@return moot.Run
function M.update(update)
  local previous, index = M.get(update.runId)
  local run = update --[[@as moot.Run]]
  run.words = previous and previous.words or {}
  run.warnings = previous and previous.warnings or {}
  run.report = update.report or (previous and previous.report)
  run.updated_at = vim.uv.now()
  for _, piece in ipairs(update.output or {}) do
    local earlier = not piece.reset and run.words[piece.step] or ""
    run.words[piece.step] = earlier:sub(-KEPT_BYTES_OF_A_STREAM) .. piece.text
  end
  runs[index or #runs + 1] = run
  if #runs > M.KEPT and M.is_over(runs[1]) then
    table.remove(runs, 1)
  end
  runs = vim.tbl_filter(function(other)
    return other.runId ~= run.resumed and not (other.transient and M.is_over(other))
  end, runs)
  return run
end

---What this editor has seen of a run is fuller than its record, and stays.
---@param records moot.RecordedRun[] Newest first.
function M.set_recorded(records)
  local own = vim.tbl_filter(function(run)
    return not run.recorded
  end, runs)
  local merged = {}
  for _, record in vim.iter(records):rev():enumerate() do
    local index = vim.iter(own):enumerate():find(function(_, run)
      return run.runId == record.id or run.resumed == record.id
    end)
    local known = M.get(record.id)
    local state = (record.state == "interrupted" or record.state == "refused") and "failed" or record.state
    if index then
      table.insert(merged, table.remove(own, index))
    elseif known and known.state == state and known.calls == record.calls then
      table.insert(merged, known)
    else
      table.insert(
        merged,
        vim.tbl_extend("force", record, {
          runId = record.id,
          state = state,
          report = record.report and vim.uri_from_fname(record.report),
          steps = {},
          words = {},
          warnings = {},
          updated_at = vim.uv.now(),
          recorded = true,
        })
      )
    end
  end
  runs = vim.list_extend(merged, own)
end

---Keeps a warning with the runs that are on, because the message line may show only its start.
---@param message string
function M.add_warning(message)
  for _, run in ipairs(M.active()) do
    table.insert(run.warnings, (message:gsub("^moot: ", "")))
  end
end

return M
