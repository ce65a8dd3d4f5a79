-- Has a.txt changed with unsaved text in it, and agrees only after a look at the disk.
local support = require("support")

local function lines(name)
  return vim.api.nvim_buf_get_lines(vim.fn.bufnr(name), 0, -1, true)
end

local agree, state
vim.ui.select = function(options, _, choose)
  agree = function()
    choose(options[1], 1)
  end
end
vim.api.nvim_create_autocmd("User", {
  pattern = "MootRun",
  callback = function(event)
    state = event.data.state
  end,
})
require("moot").setup({ binary = "moot" })
vim.cmd.edit("a.txt")
support.keys("A unsaved<Esc>")
vim.cmd("Moot write Shout the third line")

support.wait_for("the offer", function()
  assert(state ~= "failed" and state ~= "done", "the run ended with no offer")
  return state == "waiting" and require("moot.questions").open() and agree
end)
support.equal(vim.fn.system({ "git", "status", "--short" }), "")
support.equal(lines("a.txt"), { "one unsaved", "two", "three", "four", "five" })
agree()
support.wait_for("the end", function()
  return state == "done" or state == "failed"
end)
support.equal(state, "done")
support.equal(lines("a.txt"), { "one unsaved", "two", "THREE", "four", "five" })
support.equal(lines("new.txt"), { "new" })
