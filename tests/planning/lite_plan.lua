-- A lite plan in Neovim with the plugin, answered through the user's own picker.
local support = require("support")

local answers = {
  { "What should the plan achieve?", "Add a discount" },
  { "Which rate?", "Ten" },
  { "Execute this plan of 2 tasks?", "Modify" },
  { "How should the plan be changed?", "Give feedback" },
  { "What should be different", "Add a task for the notes" },
  { "Execute this plan of 3 tasks?", "Allow" },
  { "Who executes the plan?", "Codex" },
  { "Who reviews the result", "claude" },
  { "Apply the change", "Apply" },
}

local open
vim.ui.input = function(options, done)
  open = { prompt = options.prompt, answer = done }
end
vim.ui.select = function(items, options, done)
  local function answer(label)
    done(assert(vim.iter(items):find(function(item)
      return item.label == label
    end)))
  end
  open = { prompt = options.prompt, answer = answer }
end

require("moot").setup({ binary = "moot" })
vim.cmd.edit("app.py")
local buffer = vim.api.nvim_get_current_buf()
local client = support.wait_for("moot to attach", function()
  return vim.lsp.get_clients({ name = "moot", bufnr = buffer })[1]
end)
local edits, apply = 0, client.handlers["workspace/applyEdit"]
client.handlers["workspace/applyEdit"] = function(...)
  edits = edits + 1
  return apply(...)
end

support.keys("jV:Moot plan<CR>")
for _, step in ipairs(answers) do
  local question = support.wait_for(step[1], function()
    if not open then
      require("moot.questions").open()
    end
    return open
  end)
  open = nil
  assert(question.prompt:find(step[1], 1, true), question.prompt)
  support.equal(vim.api.nvim_buf_line_count(buffer), 2)
  question.answer(step[2])
end

local diagnostic = support.wait_for("the review's finding", function()
  return vim.diagnostic.get(buffer)[1]
end)
support.equal({ diagnostic.source, diagnostic.lnum, diagnostic.col }, { "moot", 2, 0 })
support.wait_for("the files to be saved", function()
  return not vim.bo[buffer].modified and vim.fn.getfsize("NOTES") > 0 and vim.fn.getfsize("rate.py") > 0
end)
support.equal(edits, 1)
