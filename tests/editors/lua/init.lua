-- The user's config in the tests that drive Neovim through a terminal.
vim.opt.runtimepath:prepend(vim.env.MOOT_REPOSITORY)
vim.diagnostic.config({ virtual_text = true })
vim.o.laststatus = 3
-- Without `binary`, a release build that lies in the checkout would be tested.
require("moot").setup({ binary = "moot" })
vim.keymap.set("x", "gm", "<Plug>(moot-write)")
vim.api.nvim_create_autocmd("LspAttach", {
  callback = function()
    vim.o.statusline = "attached %t%m %{v:lua.require'moot'.status()}"
  end,
})
