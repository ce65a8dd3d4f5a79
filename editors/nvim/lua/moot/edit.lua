-- Workspace edits, all or nothing. Neovim's own function checks the version of the first file only,
-- reports success regardless, and truncates a file that it is asked to create.
local text_edits = require("moot.text_edits")
local untitled = require("moot.untitled")

local M = {}

---@alias moot.Change lsp.TextDocumentEdit|lsp.CreateFile|lsp.DeleteFile|lsp.RenameFile

---@type table<integer, integer> Each buffer's changedtick after moot's last edit.
local ticks_after_edit = {}

---@param edit lsp.WorkspaceEdit
---@return moot.Change[]
local function changes_of(edit)
  local changes = vim.list_slice(edit.documentChanges or {})
  for uri, edits in pairs(not edit.documentChanges and edit.changes or {}) do
    table.insert(changes, { textDocument = { uri = uri }, edits = edits })
  end
  return changes
end

---@param change moot.Change
---@return string For an untitled document, its URI.
local function path_of(change)
  local uri = change.uri or change.oldUri or change.textDocument.uri
  return untitled.buffer_of(uri) and uri or vim.uri_to_fname(uri)
end

---@param path string
---@return integer?
local function loaded_buffer(path)
  return untitled.buffer_of(path) or vim.fn.bufloaded(path) == 1 and vim.fn.bufadd(path) or nil
end

---Takes in a change that was made on disk, unless that would mean asking the user.
---@param buffer integer
function M.reload(buffer)
  if vim.api.nvim_buf_is_loaded(buffer) and not vim.bo[buffer].modified then
    local is_automatic = vim.fn.getbufvar(buffer, "&autoread") == 1
    if is_automatic and vim.uv.fs_stat(vim.api.nvim_buf_get_name(buffer)) then
      vim.cmd("silent! checktime " .. buffer)
    end
  end
end

---@param change moot.Change
---@param created table<string, boolean>
---@return string? problem
local function check(change, created)
  local path = path_of(change)
  local buffer = loaded_buffer(path)
  local has_unsaved_work = buffer ~= nil and vim.bo[buffer].modified
  if change.kind == "create" then
    created[path] = true
    return (has_unsaved_work or vim.uv.fs_lstat(path)) and "already exists" or nil
  elseif change.kind == "delete" then
    return has_unsaved_work and "has unsaved changes" or nil
  elseif change.kind then
    return "cannot be renamed by the plugin"
  elseif buffer and not vim.bo[buffer].modifiable then
    return "is not modifiable"
  elseif created[path] then
    return nil
  end
  local version = change.textDocument.version
  if version then
    local now = buffer and (untitled.is_open(buffer) and vim.b[buffer].changedtick or vim.lsp.util.buf_versions[buffer])
    return now ~= version and "has changed" or nil
  end
  if buffer then
    -- An edit without a version is against the file, which this buffer may lag behind.
    M.reload(buffer)
  end
  return (has_unsaved_work or not vim.uv.fs_stat(path)) and "has changed" or nil
end

---@param buffer integer
local function end_undo_step(buffer)
  vim.api.nvim_buf_call(buffer, function()
    vim.cmd("let &l:undolevels = &l:undolevels")
  end)
end

---`didChange` cannot say that the final newline or the kind of line end has changed.
---@param buffer integer
local function reopen(buffer)
  local client = require("moot.client").get()
  if client and vim.lsp.buf_is_attached(buffer, client.id) then
    vim.lsp.buf_detach_client(buffer, client.id)
    vim.lsp.buf_attach_client(buffer, client.id)
  end
end

---@param path string
---@param change_text fun(buffer: integer)
---@param undo function[]
local function edit_buffer(path, change_text, undo)
  local buffer = untitled.buffer_of(path) or vim.fn.bufadd(path)
  vim.cmd(("silent call bufload(%d)"):format(buffer))
  vim.bo[buffer].buflisted = true
  end_undo_step(buffer)
  local before = vim.fn.undotree(buffer).seq_cur
  local endofline, fileformat = vim.bo[buffer].endofline, vim.bo[buffer].fileformat
  table.insert(undo, function()
    vim.api.nvim_buf_call(buffer, function()
      vim.cmd("silent undo " .. before)
    end)
    vim.bo[buffer].endofline = endofline
  end)
  change_text(buffer)
  end_undo_step(buffer)
  ticks_after_edit[buffer] = vim.b[buffer].changedtick
  if vim.bo[buffer].endofline ~= endofline or vim.bo[buffer].fileformat ~= fileformat then
    reopen(buffer)
  end
end

---@param path string
---@param undo function[]
local function create(path, undo)
  vim.fn.mkdir(vim.fs.dirname(path), "p")
  vim.uv.fs_close(assert(vim.uv.fs_open(path, "wx", tonumber("666", 8))))
  table.insert(undo, function()
    vim.uv.fs_unlink(path)
  end)
  local buffer = loaded_buffer(path)
  if buffer then
    -- Otherwise Neovim asks what to do about a file that appeared after editing started.
    vim.api.nvim_buf_call(buffer, function()
      vim.cmd("silent edit")
    end)
  end
end

---Moves the file aside, so that it can be put back until every change has been made.
---@param path string
---@param undo function[]
---@param commit function[]
local function delete(path, undo, commit)
  local buffer = vim.fn.bufexists(path) == 1 and vim.fn.bufadd(path)
  local aside = ("%s/.moot-deleted-%d-%d"):format(vim.fs.dirname(path), vim.uv.os_getpid(), #commit)
  assert(vim.uv.fs_rename(path, aside))
  table.insert(undo, function()
    vim.uv.fs_rename(aside, path)
  end)
  table.insert(commit, function()
    vim.uv.fs_unlink(aside)
    if buffer then
      vim.api.nvim_buf_delete(buffer, { force = true })
    end
  end)
end

---@param changes moot.Change[]
---@param created table<string, boolean>
---@return string? problem
local function perform(changes, created)
  local undo, commit = {}, {}
  local succeeded, problem = pcall(function()
    for _, change in ipairs(changes) do
      local path = path_of(change)
      if change.kind == "create" then
        create(path, undo)
      elseif change.kind == "delete" then
        delete(path, undo, commit)
      else
        local change_text = created[path] and text_edits.fill or text_edits.apply
        edit_buffer(path, function(buffer)
          change_text(buffer, change.edits)
        end, undo)
      end
    end
  end)
  for _, step in ipairs(succeeded and commit or vim.iter(undo):rev():totable()) do
    pcall(step)
  end
  return not succeeded and tostring(problem):gsub("^.-%.lua:%d+: ", "") or nil
end

---@param edit lsp.WorkspaceEdit
---@return string? problem Why nothing was changed.
function M.apply(edit)
  local changes, created = changes_of(edit), {}
  for _, change in ipairs(changes) do
    local problem = check(change, created)
    if problem then
      return vim.fn.fnamemodify(path_of(change), ":~:.") .. " " .. problem
    end
  end
  return perform(changes, created)
end

---Saves without format-on-save or 'fixendofline', which would change bytes outside the edit.
---@param buffer integer
local function write(buffer)
  local eventignore, fixendofline = vim.o.eventignore, vim.bo[buffer].fixendofline
  vim.opt.eventignore:append("BufWritePre")
  vim.bo[buffer].fixendofline = false
  vim.api.nvim_buf_call(buffer, function()
    local written, problem = pcall(vim.api.nvim_command, "silent update")
    if not written then
      require("moot.notify").error(("%s was edited but not saved: %s"):format(vim.fn.expand("%:t"), problem))
    end
  end)
  vim.o.eventignore, vim.bo[buffer].fixendofline = eventignore, fixendofline
end

---@param uris string[]
function M.save(uris)
  for _, uri in ipairs(uris) do
    local buffer = loaded_buffer(vim.uri_to_fname(uri))
    -- What the user has typed since the edit is theirs to save.
    if buffer and ticks_after_edit[buffer] == vim.b[buffer].changedtick then
      write(buffer)
    end
  end
end

return M
