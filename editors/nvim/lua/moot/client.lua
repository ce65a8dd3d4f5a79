-- The one LSP client that serves every buffer.
local config = require("moot.config")
local notify = require("moot.notify")

local M = {}

local MOST_RESTARTS = 3
local STABLE_AFTER_MS = 60 * 1000

---@type integer?
local client_id
local crashes = 0
---@type fun(client: vim.lsp.Client)[]
local when_ready = {}

---@return vim.lsp.Client?
function M.get()
  local client = client_id and vim.lsp.get_client_by_id(client_id)
  return client and not client:is_stopped() and client or nil
end

---@param buffer integer
---@return boolean
function M.is_file(buffer)
  local name = vim.api.nvim_buf_get_name(buffer)
  return vim.api.nvim_buf_is_loaded(buffer)
    and vim.bo[buffer].buftype == ""
    and name ~= ""
    and not name:find("^%a[%w+.-]+://")
    and vim.fn.isdirectory(name) == 0
end

---@param buffer integer
---@return string
function M.folder_of(buffer)
  local cwd = vim.fn.getcwd()
  local path = M.is_file(buffer) and vim.api.nvim_buf_get_name(buffer) or cwd
  -- Git passes over an empty `.git`, which some sandboxes leave behind as a mount point.
  for _, git in ipairs(vim.fs.find(".git", { path = path, upward = true, limit = math.huge })) do
    if vim.fn.filereadable(git) == 1 or vim.fn.filereadable(git .. "/HEAD") == 1 then
      return vim.fs.dirname(git)
    end
  end
  return (vim.fs.relpath(cwd, path) and cwd) or vim.fs.dirname(path)
end

---@param client vim.lsp.Client
---@param path string
local function add_folder(client, path)
  local folder = { uri = vim.uri_from_fname(path), name = path }
  for _, known in ipairs(client.workspace_folders) do
    if known.uri == folder.uri then
      return
    end
  end
  table.insert(client.workspace_folders, folder)
  client:notify("workspace/didChangeWorkspaceFolders", { event = { added = { folder }, removed = {} } })
end

---@return lsp.ClientCapabilities
local function capabilities()
  local all = vim.lsp.protocol.make_client_capabilities()
  all.experimental = { moot = { version = 2 } }
  -- Most servers speak only UTF-16, and Neovim warns about a buffer whose clients differ.
  all.general.positionEncodings = { "utf-16" }
  all.workspace.workspaceEdit = {
    documentChanges = true,
    resourceOperations = { "create", "delete" },
    failureHandling = "transactional",
  }
  return all
end

---@param code integer
---@param signal integer
---@param uptime_ms integer
local function on_exit(code, signal, uptime_ms)
  when_ready = {}
  require("moot.handlers").server_stopped()
  local on_purpose = (code == 0 and signal == 0) or signal == vim.uv.constants.SIGTERM
  if on_purpose then
    return
  end
  crashes = uptime_ms > STABLE_AFTER_MS and 1 or crashes + 1
  if crashes > MOST_RESTARTS then
    notify.error("the server keeps stopping. See :checkhealth moot")
  else
    M.attach_all()
    notify.warn("the server stopped and was restarted. :Moot resume goes on with a run.")
  end
end

---@param folder string
---@return vim.lsp.Client? client
---@return string? problem
local function start(folder)
  local binary, problem = config.binary()
  if not binary then
    return nil, problem
  end
  local started = vim.uv.now()
  client_id = vim.lsp.start({
    name = "moot",
    cmd = { binary, "lsp" },
    root_dir = folder,
    capabilities = capabilities(),
    get_language_id = function(buffer, filetype)
      -- A buffer may be attached before its filetype is detected.
      return filetype ~= "" and filetype or vim.filetype.match({ buf = buffer }) or "plaintext"
    end,
    init_options = next(config.options.settings) and config.options.settings or nil,
    handlers = require("moot.handlers").by_method,
    commands = require("moot.code_actions").commands,
    on_init = function(client)
      require("moot.requests").intercept(client)
      local callbacks = when_ready
      when_ready = {}
      for _, callback in ipairs(callbacks) do
        callback(client)
      end
    end,
    on_exit = function(code, signal, id)
      -- Neovim detaches the buffers in a callback of its own, which has to come first.
      vim.defer_fn(function()
        if id == client_id and vim.v.exiting == vim.NIL then
          on_exit(code, signal, vim.uv.now() - started)
        end
      end, 50)
    end,
  }, {
    attach = false,
    reuse_client = function()
      return false
    end,
  })
  return M.get(), binary .. " did not start. See :checkhealth moot"
end

---Calls back once the server is ready and knows the buffer's folder.
---@param buffer integer
---@param callback fun(client: vim.lsp.Client)
---@return string? problem
local function connect(buffer, callback)
  local folder = M.folder_of(buffer)
  local client, problem = M.get(), nil
  if not client then
    client, problem = start(folder)
  end
  if not client then
    return problem
  end
  ---@param ready vim.lsp.Client
  local function proceed(ready)
    add_folder(ready, folder)
    callback(ready)
  end
  if client.initialized then
    proceed(client)
  else
    table.insert(when_ready, proceed)
  end
end

---@param buffer integer
local function attach(buffer)
  if crashes > MOST_RESTARTS or not M.is_file(buffer) or not config.options.should_attach(buffer) then
    return
  end
  -- A missing executable is reported when a command is given, not for every file that is opened.
  connect(buffer, function(client)
    if vim.api.nvim_buf_is_loaded(buffer) then
      vim.lsp.buf_attach_client(buffer, client.id)
    end
  end)
end

function M.attach_all()
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    attach(buffer)
  end
end

---Sends a request, starting the server if need be. A failure is shown to the user.
---@param method string
---@param params table
---@param on_result? fun(result: any)
---@param untitled? integer A buffer without a file that the request is about.
function M.request(method, params, on_result, untitled)
  if not M.get() then
    crashes = 0
    M.attach_all()
  end
  local problem = connect(vim.api.nvim_get_current_buf(), function(client)
    if untitled then
      require("moot.untitled").open(client, untitled)
    end
    require("moot.untitled").flush()
    ---@diagnostic disable-next-line: param-type-mismatch
    client:request(method, params, function(err, result)
      if err then
        notify.error(err.message)
      elseif on_result then
        on_result(require("moot.handlers").without_nulls(result))
      end
    end)
  end)
  if problem then
    notify.error(problem)
  end
end

function M.restart()
  local client = M.get()
  client_id, crashes, when_ready = nil, 0, {}
  if client then
    client:stop(true)
    require("moot.handlers").server_stopped()
  end
  M.attach_all()
end

---@param group integer
function M.setup(group)
  vim.api.nvim_create_autocmd({ "BufReadPost", "BufNewFile", "BufFilePost", "BufWritePost" }, {
    group = group,
    desc = "Attach moot",
    callback = function(event)
      attach(event.buf)
    end,
  })
  vim.api.nvim_create_autocmd({ "DiagnosticChanged", "LspAttach" }, {
    group = group,
    desc = "Let K show moot's findings",
    callback = function(event)
      local client = M.get()
      if client and vim.api.nvim_buf_is_loaded(event.buf) then
        require("moot.requests").map_hover(client, event.buf)
      end
    end,
  })
  M.restart()
end

return M
