-- Adapts what Neovim and other plugins ask of the client, so that moot can sit beside any language server.
local code_actions = require("moot.code_actions")

local M = {}

local FOR_PROMPT_FILES = {
  ["textDocument/completion"] = true,
  ["textDocument/codeLens"] = true,
  ["textDocument/documentLink"] = true,
  ["textDocument/hover"] = true,
}

---@param client vim.lsp.Client
---@param buffer integer
---@return vim.Diagnostic[]
local function findings_in(client, buffer)
  return vim.diagnostic.get(buffer, { namespace = vim.lsp.diagnostic.get_namespace(client.id) })
end

---@param finding vim.Diagnostic
---@return boolean
local function is_at_cursor(finding)
  local row, column = vim.fn.line(".") - 1, vim.fn.col(".") - 1
  return (row > finding.lnum or (row == finding.lnum and column >= finding.col))
    and (row < finding.end_lnum or (row == finding.end_lnum and column < finding.end_col))
end

---Neovim takes over `K` and 'omnifunc' wherever a client could hover or complete, so moot claims
---these only where it has something to say.
---@param client vim.lsp.Client
local function narrow_capabilities(client)
  local supports_method = client.supports_method
  ---@diagnostic disable-next-line: duplicate-set-field
  client.supports_method = function(self, method, buffer)
    if FOR_PROMPT_FILES[method] then
      local asked = type(buffer) == "number" and buffer or 0
      local is_prompt_file = vim.endswith(vim.api.nvim_buf_get_name(asked), ".moot")
      if not is_prompt_file and not (method == "textDocument/hover" and findings_in(client, asked)[1]) then
        return false
      end
    end
    return supports_method(self, method, buffer)
  end
end

---@param client vim.lsp.Client
function M.intercept(client)
  narrow_capabilities(client)
  local request = client.request
  ---@diagnostic disable-next-line: duplicate-set-field
  client.request = function(self, method, params, handler, buffer)
    if method == "workspace/executeCommand" then
      -- A code action leaves its selection active, and no question opens in Visual mode.
      if vim.fn.mode():find("^[vV\22]") then
        vim.cmd.normal({ vim.keycode("<Esc>"), bang = true })
      end
      require("moot.attention").gain()
      M.flush_changes(client)
    elseif method == "textDocument/codeAction" and params and handler then
      local target = vim.uri_to_bufnr(params.textDocument.uri)
      params = code_actions.with_all_diagnostics(params, target)
      handler = code_actions.guarding_edits(handler, target)
    end
    return request(self, method, params, handler, buffer)
  end
end

---Neovim holds `didChange` back for a moment, but sends those of all buffers ahead of any notification.
---@param client vim.lsp.Client
function M.flush_changes(client)
  require("moot.untitled").flush()
  client:notify("$/setTrace", { value = "off" })
end

---Where nothing has claimed `K`, lets it hover on a finding or for another server, and do as before elsewhere.
---@param moot vim.lsp.Client
---@param buffer integer
function M.map_hover(moot, buffer)
  if #findings_in(moot, buffer) == 0 then
    return
  end
  ---@param client vim.lsp.Client
  ---@return boolean
  local function can_hover(client)
    return client.name ~= "moot" or vim.iter(findings_in(client, buffer)):any(is_at_cursor)
  end
  vim.api.nvim_buf_call(buffer, function()
    if vim.fn.maparg("K", "n") == "" then
      vim.keymap.set("n", "K", function()
        local clients = vim.lsp.get_clients({ bufnr = buffer, method = "textDocument/hover" })
        return vim.iter(clients):any(can_hover) and "<Cmd>lua vim.lsp.buf.hover()<CR>" or "K"
      end, { buffer = buffer, expr = true, desc = "Show moot's finding, or look the word up" })
    end
  end)
end

return M
