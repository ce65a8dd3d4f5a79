local M = {}

---Shows a message without ever raising a hit-enter prompt, which would swallow the next key.
---@param message string
---@param level? integer
---@param ending? string Stays whole if the message must be shortened.
function M.show(message, level, ending)
  ending = ending and "  " .. ending or ""
  message = "moot: " .. message:gsub("^moot: ", "")
  if M.is_builtin(vim.notify) then
    message = M.shorten(M.one_line(message), math.max(1, vim.v.echospace - 1 - #ending)) .. ending
    if not vim.api.nvim_get_mode().mode:find("^[cr]") then
      vim.cmd.redraw()
    end
    -- The built-in would report ERROR as a Vim error, which flushes the keys typed ahead.
    local highlights = { [vim.log.levels.ERROR] = "ErrorMsg", [vim.log.levels.WARN] = "WarningMsg" }
    vim.api.nvim_echo({ { message, highlights[level] } }, true, {})
  else
    vim.notify(message .. ending, level or vim.log.levels.INFO, { title = "moot" })
  end
end

---@param message string
function M.warn(message)
  M.show(message, vim.log.levels.WARN)
end

---@param message string
---@param ending? string
function M.error(message, ending)
  M.show(message, vim.log.levels.ERROR, ending)
end

---Whether one of Neovim's replaceable functions is still its own.
---@param hook function
---@return boolean
function M.is_builtin(hook)
  local source = vim.fs.normalize(debug.getinfo(hook, "S").source:sub(2))
  return vim.startswith(source, "vim/") or vim.startswith(source, vim.fs.normalize(vim.env.VIMRUNTIME))
end

---@param text string
---@return string
function M.one_line(text)
  return vim.trim((text:gsub("[%c ]+", " ")))
end

---@param text string
---@param width integer In screen cells.
---@return string
function M.shorten(text, width)
  if vim.api.nvim_strwidth(text) <= width then
    return text
  end
  text = vim.fn.strcharpart(text, 0, width)
  while text ~= "" and vim.api.nvim_strwidth(text) >= width do
    text = vim.fn.slice(text, 0, -1)
  end
  return text .. "…"
end

return M
