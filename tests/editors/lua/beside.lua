-- moot beside a language's own server, in two projects.
local support = require("support")
local equal = support.equal

require("moot").setup({ binary = "moot" })

local function open(path)
  vim.cmd.edit(path)
  return support.wait_for("moot to attach", function()
    return vim.lsp.get_clients({ name = "moot", bufnr = 0 })[1]
  end)
end

local client = open("stats.py")
equal({ vim.fn.maparg("K", "n"), vim.bo.omnifunc:find("lsp") }, { "" })

-- A linter's diagnostic, which Neovim by itself would not tell moot about.
vim.diagnostic.set(vim.api.nvim_create_namespace("linter"), 0, {
  { lnum = 1, col = 4, message = "unused value", source = "linter" },
})
local titles
vim.ui.select = function(items, options)
  titles = vim.tbl_map(options.format_item, items)
end
support.keys("2Ggra")
support.wait_for("code actions", function()
  return titles
end)
equal(titles, { 'moot: Diagnose "unused value"' })

equal(vim.fn.getcompletion("Moot quick Fix @sta", "cmdline"), { "@stats.py" })
equal(vim.fn.getcompletion("'<,'>Moot deb", "cmdline"), { "debate" })

equal(open("../other/main.py").id, client.id)
local folders = vim.tbl_map(function(folder)
  return vim.fs.basename(folder.name)
end, client.workspace_folders)
equal(folders, { "My Proj é", "other" })

open("task.moot")
equal(vim.bo.filetype, "moot")
support.keys("iTASK: Read @stats.py<Esc>")
equal(vim.fn.synIDattr(vim.fn.synID(1, 14, 0), "name"), "mootPattern")
