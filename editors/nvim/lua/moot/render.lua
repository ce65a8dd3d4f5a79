-- A run as Markdown, and as a line for the status line.
local notify = require("moot.notify")

local M = {}

---@class moot.Page
---@field lines string[]
---@field highlights { row: integer, from: integer, to: integer, group: string }[]

local LIVE_ROWS = 8

local MARKS = {
  pending = { "○", "MootMuted" },
  running = { "●", "MootRunning" },
  done = { "✓", "MootDone" },
  failed = { "✗", "MootFailed" },
  cancelled = { "–", "MootMuted" },
}

---@param page moot.Page
---@param chunks { [1]: string, [2]: string? }[] Text and highlight group.
local function add_line(page, chunks)
  local line = ""
  for _, chunk in ipairs(chunks) do
    if chunk[2] then
      table.insert(page.highlights, { row = #page.lines, from = #line, to = #line + #chunk[1], group = chunk[2] })
    end
    line = line .. chunk[1]
  end
  table.insert(page.lines, line)
end

---@param page moot.Page
---@param text string
---@param group? string
local function add_paragraph(page, text, group)
  add_line(page, {})
  for line in vim.gsplit(vim.trim(text), "\r?\n") do
    add_line(page, { { line, group } })
  end
end

---@param milliseconds integer
---@return string
local function duration(milliseconds)
  local seconds = math.floor(milliseconds / 1000)
  return seconds < 60 and seconds .. "s" or ("%dm %02ds"):format(math.floor(seconds / 60), seconds % 60)
end

---@param count integer
---@return string
local function tokens(count)
  return (count < 1000 and tostring(count) or ("%.1fk"):format(count / 1000)) .. " tokens"
end

---@param page moot.Page
---@param run moot.Run
---@param step moot.Step
---@param width integer
local function add_step(page, run, step, width)
  local details = { step.seat }
  local elapsed = (step.elapsedMs or 0) + (step.state == "running" and vim.uv.now() - run.updated_at or 0)
  if elapsed >= 1000 then
    table.insert(details, duration(elapsed))
  end
  if (step.tokens or 0) > 0 then
    table.insert(details, tokens(step.tokens))
  end
  add_line(page, {
    MARKS[step.state] or MARKS.pending,
    { " " .. notify.one_line(step.label) },
    { #details > 0 and "  " .. notify.one_line(table.concat(details, " · ")) or "", "MootMuted" },
  })
  if step.activity and step.state == "failed" then
    add_line(page, { { "  " .. notify.one_line(step.activity), "MootFailed" } })
  elseif step.activity and step.state == "running" then
    add_line(page, { { "  " .. notify.shorten(notify.one_line(step.activity), width - 3), "MootMuted" } })
  end
end

---The end of a stream, so that the checklist and every speaking seat stay in view together.
---@param text string
---@param width integer
---@return string
local function last_rows(text, width)
  local lines = vim.split(vim.trim(text), "\r?\n")
  local kept, rows = {}, 0
  for index = #lines, 1, -1 do
    -- A fence that has lost its partner would turn the rest of the page into code.
    local line = lines[index]:gsub("^%s*```.*", "")
    local needed = math.max(1, math.ceil(vim.fn.strchars(line) / width))
    if rows + needed > LIVE_ROWS then
      if rows < LIVE_ROWS then
        table.insert(kept, 1, "…" .. vim.fn.slice(line, (needed - LIVE_ROWS + rows) * width))
      end
      break
    end
    table.insert(kept, 1, line)
    rows = rows + needed
  end
  return table.concat(kept, "\n")
end

---@param page moot.Page
---@param run moot.Run
---@param width integer
local function add_words(page, run, width)
  local live, finished = {}, {}
  for _, step in ipairs(run.steps) do
    if (run.words[step.id] or ""):find("%S") then
      table.insert(step.state == "running" and live or finished, step)
    end
  end
  for _, step in ipairs(vim.list_extend(live, finished)) do
    add_paragraph(page, notify.one_line("## " .. step.label .. (step.seat and " · " .. step.seat or "")))
    if step.state == "running" then
      add_paragraph(page, last_rows(run.words[step.id], width), "MootMuted")
    else
      add_paragraph(page, run.words[step.id])
    end
  end
end

---@param run moot.Run
---@param question moot.Question? The one that waits for an answer.
---@param width integer
---@return moot.Page
function M.page(run, question, width)
  local page = { lines = { "# " .. notify.one_line(run.title) }, highlights = {} }
  if #run.steps > 0 then
    add_line(page, {})
  end
  for _, step in ipairs(run.steps) do
    add_step(page, run, step, width)
  end
  if question then
    -- Further lines may be a command to approve. As a code block, none of their characters is concealed.
    local text = question.question:gsub("\n", "\n    "):gsub("\n", "\n\n", 1)
    add_paragraph(page, "? " .. text, "MootQuestion")
  end
  if run.message then
    add_paragraph(page, run.message, run.state == "failed" and "MootFailed" or nil)
  end
  if run.coverage then
    add_paragraph(page, run.coverage, "MootMuted")
  end
  for _, warning in ipairs(run.warnings) do
    add_paragraph(page, "! " .. warning, "MootWarning")
  end
  add_words(page, run, width)
  return page
end

---@param run moot.Run
---@return string
function M.totals(run)
  local parts = { run.state }
  if (run.calls or 0) > 0 then
    table.insert(parts, run.calls == 1 and "1 call" or run.calls .. " calls")
  end
  if (run.tokens or 0) > 0 then
    table.insert(parts, tokens(run.tokens))
  end
  if (run.costUsd or 0) >= 0.005 then
    table.insert(parts, ("$%.2f"):format(run.costUsd))
  end
  return table.concat(parts, " · ")
end

---@param active moot.Run[]
---@return string
function M.status(active)
  for _, run in ipairs(active) do
    if run.state == "waiting" then
      return "moot: waiting for you"
    end
  end
  if #active ~= 1 then
    return #active == 0 and "" or ("moot: %d runs"):format(#active)
  end
  local steps = active[1].steps
  for index, step in ipairs(steps) do
    if step.state == "running" then
      return ("moot: %s %d/%d"):format(notify.shorten(notify.one_line(step.label), 24), index, #steps)
    end
  end
  return "moot: running"
end

return M
