local M = {}

local PATIENCE_MS = 20 * 1000

---@param binary string
local function check_tools(binary)
  vim.health.start("moot doctor")
  local doctor = vim.system({ binary, "doctor" }, { text = true, env = { NO_COLOR = "1" } }):wait(PATIENCE_MS)
  local output = vim.trim((doctor.stdout or "") .. (doctor.stderr or ""))
  if doctor.code == 0 then
    vim.health.ok(output)
  else
    vim.health.error(output ~= "" and output or "`moot doctor` did not finish")
  end
  if next(require("moot.config").options.settings) then
    vim.health.info("The `settings` given to setup() apply on top of this.")
  end
  vim.health.info("`:Moot setup` shows what the server really uses, and adds tools.")
end

function M.check()
  vim.health.start("moot")
  if vim.fn.exists(":Moot") ~= 2 then
    vim.health.error("The plugin is not set up", 'Call require("moot").setup({}).')
  end
  local binary, problem = require("moot.config").binary()
  if not binary then
    vim.health.error(assert(problem), "Run `cargo install --locked --path .` in moot's repository, or set `binary`.")
    return
  end
  local version = vim.system({ binary, "--version" }, { text = true }):wait(PATIENCE_MS)
  if version.code ~= 0 then
    vim.health.error(("%s --version failed: %s"):format(binary, version.stderr), "Set `binary` to the moot executable.")
    return
  end
  vim.health.ok(("%s at %s"):format(vim.trim(version.stdout or ""), binary))

  local client = require("moot.client").get()
  if client then
    vim.health.ok(("The server is attached to %d buffer(s)"):format(vim.tbl_count(client.attached_buffers)))
  else
    vim.health.info("The server is not running. It starts with the first file or :Moot command.")
  end
  vim.health.info("Log: " .. vim.lsp.log.get_filename())
  check_tools(binary)
end

return M
