-- A buffer that is no file, as an `untitled:` document. Neovim's client can attach only to a buffer with a name.
local M = {}

local PREFIX = "untitled:Untitled-"
local namespace = vim.api.nvim_create_namespace("moot.untitled")

---@class moot.Untitled
---@field client vim.lsp.Client
---@field version integer The changedtick of the text that the server has.

---@type table<integer, moot.Untitled>
local open = {}

---@param buffer integer
---@return string
function M.uri_of(buffer)
  return PREFIX .. buffer
end

---@param uri string
---@return integer?
function M.buffer_of(uri)
  local buffer = vim.startswith(uri, PREFIX) and tonumber(uri:sub(#PREFIX + 1))
  return buffer and open[buffer] and math.floor(buffer) or nil
end

---@param buffer integer
---@return boolean
function M.is_open(buffer)
  return open[buffer] ~= nil
end

---@param buffer integer
---@return string
local function text_of(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, true), "\n") .. "\n"
end

---@param buffer integer
local function close(buffer)
  local document = open[buffer]
  open[buffer] = nil
  if document then
    document.client:notify("textDocument/didClose", { textDocument = { uri = M.uri_of(buffer) } })
    vim.diagnostic.reset(namespace, buffer)
  end
end

---Their findings and runs go with the server that has stopped.
function M.close_all()
  for buffer in pairs(open) do
    close(buffer)
  end
end

---Sends what has changed.
function M.flush()
  for buffer, document in pairs(open) do
    -- A buffer can go without an event, as by :noautocmd.
    local version = vim.api.nvim_buf_is_loaded(buffer) and vim.api.nvim_buf_get_changedtick(buffer)
    if not version then
      close(buffer)
    elseif version ~= document.version then
      document.version = version
      document.client:notify("textDocument/didChange", {
        textDocument = { uri = M.uri_of(buffer), version = version },
        contentChanges = { { text = text_of(buffer) } },
      })
    end
  end
end

---@param client vim.lsp.Client
---@param buffer integer
function M.open(client, buffer)
  if open[buffer] and open[buffer].client == client then
    return
  end
  local version = vim.api.nvim_buf_get_changedtick(buffer)
  open[buffer] = { client = client, version = version }
  client:notify("textDocument/didOpen", {
    textDocument = {
      uri = M.uri_of(buffer),
      languageId = vim.bo[buffer].filetype,
      version = version,
      text = text_of(buffer),
    },
  })
  local group = vim.api.nvim_create_augroup("moot.untitled." .. buffer, {})
  vim.api.nvim_create_autocmd({ "TextChanged", "TextChangedI" }, { group = group, buffer = buffer, callback = M.flush })
  -- `:write NAME` wipes out the unnamed buffer, and gives its number to the file.
  vim.api.nvim_create_autocmd({ "BufUnload", "BufWipeout", "BufFilePost" }, {
    group = group,
    buffer = buffer,
    callback = function()
      close(buffer)
    end,
  })
end

---@param buffer integer
---@param position lsp.Position
---@return integer In bytes.
function M.column(buffer, position)
  local line = vim.api.nvim_buf_get_lines(buffer, position.line, position.line + 1, false)[1] or ""
  return vim.str_byteindex(line, "utf-16", position.character, false)
end

---@param params lsp.PublishDiagnosticsParams
function M.show_diagnostics(params)
  local buffer = M.buffer_of(params.uri)
  if not buffer then
    return
  end
  ---@param found lsp.Diagnostic
  ---@return vim.Diagnostic.Set
  local function convert(found)
    local first, last = found.range.start, found.range["end"]
    return {
      lnum = first.line,
      col = M.column(buffer, first),
      end_lnum = last.line,
      end_col = M.column(buffer, last),
      severity = found.severity,
      message = found.message,
      source = found.source,
      code = found.code,
    }
  end
  vim.diagnostic.set(namespace, buffer, vim.tbl_map(convert, params.diagnostics))
end

return M
