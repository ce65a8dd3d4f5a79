-- Types a function, selects it, takes the Challenge code action, and prints what came of it.
local support = require("support")

require("moot").setup({ binary = "moot" })
vim.cmd.edit("stats.py")
local buffer = vim.api.nvim_get_current_buf()
support.wait_for("moot to attach", function()
  return vim.lsp.get_clients({ name = "moot", bufnr = buffer })[1]
end)

local state
vim.api.nvim_create_autocmd("User", {
  pattern = "MootRun",
  callback = function(event)
    state = event.data.state
  end,
})
vim.ui.select = function(items, options, choose)
  choose(assert(vim.iter(items):find(function(item)
    return options.format_item(item):find("Challenge")
  end)))
end

support.keys('Godef share(part, whole):<CR>return "😀", part / whole<Esc>Vkgra')
support.wait_for("the run to end", function()
  return state and state ~= "running"
end)

local diagnostics = vim.tbl_map(function(found)
  local text = vim.api.nvim_buf_get_text(buffer, found.lnum, found.col, found.end_lnum, found.end_col, {})
  return { source = found.source, line = found.lnum + 1, text = table.concat(text, "\n") }
end, vim.diagnostic.get(buffer))

vim.cmd("Moot findings")
support.wait_for("the quickfix list", function()
  return vim.fn.getqflist()[1]
end)
local listed = vim.tbl_map(function(entry)
  return { entry.lnum, entry.text:match("^F%d+") }
end, vim.fn.getqflist())

io.write(vim.json.encode({ state = state, diagnostics = diagnostics, listed = listed }))
