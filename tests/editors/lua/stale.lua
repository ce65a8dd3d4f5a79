-- The user types while an edit from the real server is on its way.
local support = require("support")
local equal = support.equal

require("moot").setup({ binary = "moot" })
vim.cmd.edit("stats.py")

local function lines()
  return vim.api.nvim_buf_get_lines(0, 0, -1, true)
end

local messages = {}
vim.notify = function(message)
  table.insert(messages, message)
end
local function wait_for_message(text)
  support.wait_for(text, function()
    return table.concat(messages, "\n"):find(text, 1, true)
  end)
end

vim.cmd("Moot challenge")
wait_for_message("1 finding")

local choose_fix
vim.ui.select = function(items, _, choose)
  choose_fix = function()
    choose(items[1])
  end
end
support.keys("2Ggra")
support.wait_for("code actions", function()
  return choose_fix
end)
support.keys("ggO# first<Esc>")
choose_fix()
wait_for_message("fix not applied")
equal(lines(), { "# first", "def mean(values):", "    return sum(values) / len(values)" })

local handlers = vim.lsp.get_clients({ name = "moot" })[1].handlers
local apply_edit, results = handlers["workspace/applyEdit"], {}
handlers["workspace/applyEdit"] = function(...)
  if #results == 0 then
    vim.api.nvim_buf_set_lines(0, 0, 0, true, { "# second" })
  end
  local result = apply_edit(...)
  table.insert(results, result.applied)
  return result
end
vim.ui.select = function(items, options, choose)
  equal({ options.kind, options.format_item(items[1]):match("^Apply") }, { "moot", "Apply" })
  choose(items[1])
end
vim.cmd("Moot write Handle the empty list")
-- A running script counts as a user who is busy.
wait_for_message("waiting for :Moot answer")
vim.cmd("Moot answer")
wait_for_message("Applied")
equal(results, { false, true })
equal(lines(), { "# second", "# first", "def mean(values):", "    return sum(values) / max(len(values), 1)" })
equal(vim.bo.modified, true)
