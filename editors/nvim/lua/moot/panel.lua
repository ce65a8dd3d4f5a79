-- The split beside the code. It shows a run as it goes, or a report, and never takes the focus unasked.
local config = require("moot.config")
local notify = require("moot.notify")
local render = require("moot.render")
local runs = require("moot.runs")
local scratch = require("moot.scratch")

local M = {}

local NARROWEST_SIDE_BY_SIDE = 110
local namespace = vim.api.nvim_create_namespace("moot.panel")

---@type string?
local run_id
---@type { title: string, lines: string[] }? Shown in place of the run.
local report
local tick_is_due = false

---@return integer?
function M.window()
  return vim.iter(vim.api.nvim_tabpage_list_wins(0)):find(function(window)
    return vim.b[vim.api.nvim_win_get_buf(window)].moot_panel
  end)
end

---@param run moot.Run?
---@return string
local function winbar(run)
  local hints = {}
  if run and run.state == "waiting" then
    table.insert(hints, { "Enter", "answer" })
  end
  if run and not runs.is_over(run) then
    table.insert(hints, { "x", "cancel" })
  end
  if run and (report or run.report) then
    table.insert(hints, { "r", report and "steps" or "report" })
  end
  if #runs.all() > 1 then
    table.insert(hints, { "[r ]r", "runs" })
  end
  if run and run.state == "done" then
    table.insert(hints, { "f", "findings" })
  end
  table.insert(hints, { "q", "close" })
  return scratch.winbar(run and render.totals(run) or report and report.title or "moot", hints)
end

---@param window integer
local function draw(window)
  local run = runs.get(run_id)
  ---@type moot.Page
  local page = { lines = { "Nothing has run yet. Try `:Moot challenge`, or `:help moot`." }, highlights = {} }
  if report then
    page.lines = report.lines
  elseif run then
    page = render.page(run, require("moot.questions").of_run(run.runId), vim.api.nvim_win_get_width(window) - 1)
  end
  local buffer = vim.api.nvim_win_get_buf(window)
  scratch.set_lines(buffer, page.lines)
  vim.api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
  for _, span in ipairs(page.highlights) do
    vim.api.nvim_buf_set_extmark(buffer, namespace, span.row, span.from, { end_col = span.to, hl_group = span.group })
  end
  scratch.set_options(window, { winbar = winbar(run) })
end

function M.redraw()
  local window = M.window()
  if window then
    draw(window)
  end
  local run = runs.get(run_id)
  if window and run and run.state == "running" and not tick_is_due then
    tick_is_due = true
    vim.defer_fn(function()
      tick_is_due = false
      M.redraw()
    end, 1000)
  end
end

local function redraw_from_top()
  M.redraw()
  local window = M.window()
  if window then
    vim.api.nvim_win_set_cursor(window, { 1, 0 })
  end
end

---@param run moot.Run?
local function turn_to(run)
  if run then
    run_id, report = run.runId, nil
    require("moot.history").fill(run, M.redraw)
    redraw_from_top()
  end
end

---Takes in the runs that are on record. A panel with nothing to show turns to the latest.
function M.refresh_recorded()
  if not M.window() then
    return
  end
  require("moot.history").refresh(function()
    local shown, all = runs.get(run_id), runs.all()
    if shown then
      require("moot.history").fill(shown, M.redraw)
    elseif not report then
      turn_to(all[#all])
    end
  end)
end

---@param title string
---@param uri string
local function load_report(title, uri)
  local read, lines = pcall(vim.fn.readfile, vim.uri_to_fname(uri))
  if read then
    report = { title = title, lines = vim.split(table.concat(lines, "\n"), "\n") }
  else
    notify.error("cannot read " .. vim.uri_to_fname(uri))
  end
end

local function toggle_report()
  local run = runs.get(run_id)
  if report then
    report = nil
  elseif run and run.report then
    load_report(run.title, run.report)
  end
  redraw_from_top()
end

---@param offset integer
local function step_through_runs(offset)
  local _, index = runs.get(run_id)
  turn_to(runs.all()[(index or 0) + offset])
end

---So that `:quit` in the last window of code still quits.
local function close_if_left_alone()
  local window, current = M.window(), vim.api.nvim_get_current_win()
  local splits = vim.tbl_filter(function(other)
    return vim.api.nvim_win_get_config(other).relative == ""
  end, vim.api.nvim_tabpage_list_wins(0))
  if window and window ~= current and #splits == 2 and vim.list_contains(splits, current) then
    vim.api.nvim_win_close(window, true)
  end
end

---@return integer
local function create_buffer()
  local buffer = scratch.buffer({})
  vim.b[buffer].moot_panel = true
  pcall(vim.api.nvim_buf_set_name, buffer, "moot://run")
  scratch.map(buffer, {
    q = M.toggle,
    r = toggle_report,
    f = require("moot.findings").open,
    x = function()
      require("moot.actions").run("cancel", { runId = run_id })
    end,
    ["<CR>"] = function()
      require("moot.questions").open(run_id)
    end,
    ["[r"] = function()
      step_through_runs(-1)
    end,
    ["]r"] = function()
      step_through_runs(1)
    end,
  })
  local group = vim.api.nvim_create_augroup("moot.panel", {})
  vim.api.nvim_create_autocmd({ "TabEnter", "WinResized" }, { group = group, callback = M.redraw })
  vim.api.nvim_create_autocmd("QuitPre", { group = group, callback = close_if_left_alone })
  return buffer
end

function M.open()
  if M.window() or vim.fn.getcmdwintype() ~= "" then
    return
  end
  local placement = { split = "below", win = -1, height = math.floor(vim.o.lines * 0.4) }
  if config.options.panel ~= "below" and vim.o.columns >= NARROWEST_SIDE_BY_SIDE then
    placement = { split = "right", win = -1, width = math.min(80, math.floor(vim.o.columns * 0.4)) }
  end
  local buffer = create_buffer()
  local opened, window = pcall(vim.api.nvim_open_win, buffer, false, placement)
  if not opened then
    vim.api.nvim_buf_delete(buffer, {})
    return
  end
  vim.api.nvim_win_call(window, function()
    vim.bo[buffer].filetype = "markdown"
  end)
  vim.bo[buffer].formatlistpat = [[^\s*\%(\d\+\.\|[-*?!○●✓✗–]\) ]]
  pcall(vim.treesitter.start, buffer, "markdown")
  scratch.set_options(window, {
    breakindent = true,
    breakindentopt = "list:-1",
    colorcolumn = "",
    conceallevel = 2,
    concealcursor = "nc",
    cursorline = false,
    diff = false,
    foldcolumn = "0",
    foldenable = false,
    linebreak = true,
    list = false,
    number = false,
    relativenumber = false,
    signcolumn = "no",
    spell = false,
    statuscolumn = " ",
    winfixheight = true,
    winfixwidth = true,
    wrap = true,
  })
  vim.api.nvim_win_call(window, function()
    vim.opt_local.fillchars:append({ eob = " " })
  end)
  redraw_from_top()
  -- To ask would start a server that has just been given up on.
  if require("moot.client").get() or not run_id then
    M.refresh_recorded()
  end
end

function M.toggle()
  local window = M.window()
  if not window then
    M.open()
  elseif not pcall(vim.api.nvim_win_close, window, true) then
    vim.cmd.enew()
  end
end

---@param key string A key that scrolls.
function M.scroll(key)
  vim.api.nvim_win_call(M.window() or 0, function()
    vim.cmd.normal({ vim.keycode(key), bang = true })
  end)
end

---Brings a run into view.
---@param id string
function M.show_run(id)
  if id ~= run_id or report then
    turn_to(runs.get(id))
  end
  M.open()
end

---@param run moot.Run
---@param previous moot.Run?
function M.on_update(run, previous)
  vim.cmd.redrawstatus({ bang = true })
  if run.transient then
    return M.redraw()
  end
  local has_moved_on = run.runId == run_id and previous and previous.state == "waiting" and run.state == "running"
  if not previous or has_moved_on then
    run_id, report = run.runId, nil
    redraw_from_top()
  end
  if run.state == "failed" then
    M.show_run(run.runId)
  elseif not previous and config.options.panel ~= "manual" then
    M.open()
  end
  M.redraw()
end

---@param path string
local function edit_file(path)
  local attention = require("moot.attention")
  local buffer = vim.fn.bufadd(path)
  vim.bo[buffer].modeline = false
  vim.bo[buffer].buflisted = true
  vim.api.nvim_open_win(buffer, attention.may_interrupt(), { split = "above", win = -1 })
  require("moot.edit").reload(buffer)
  attention.release()
end

---@param show moot.Show
function M.show_file(show)
  if show.purpose == "edit" then
    edit_file(vim.uri_to_fname(show.uri))
    return
  end
  run_id = show.runId
  local run = runs.get(run_id)
  if run then
    run.report = show.uri
  end
  load_report(show.title, show.uri)
  M.open()
  redraw_from_top()
end

return M
