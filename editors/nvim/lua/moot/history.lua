-- The runs that are on record: those from earlier sessions, and from terminals, hooks and agents.
local client = require("moot.client")
local runs = require("moot.runs")

local M = {}

---@param done? fun()
function M.refresh(done)
  client.request("moot/runs", { all = true, limit = runs.KEPT }, function(listed)
    runs.set_recorded(listed.runs)
    if done then
      done()
    end
  end)
end

---Gives a recorded run its steps and words.
---@param run moot.Run
---@param done fun()
function M.fill(run, done)
  if not run.recorded or (#run.steps > 0 and run.state ~= "running") then
    return
  end
  client.request("moot/transcript", { runId = run.runId }, function(transcript)
    run.steps, run.updated_at = transcript.steps, vim.uv.now()
    for _, piece in ipairs(transcript.output) do
      run.words[piece.step] = piece.text
    end
    done()
  end)
end

---@param run moot.Run
---@return moot.Option
local function option_for(run)
  local about = require("moot.render").totals(run) .. (run.message and " · " .. run.message or "")
  return { id = run.runId, label = run.title, description = require("moot.notify").shorten(about, 60) }
end

---`:Moot runs`.
function M.choose()
  M.refresh(function()
    local options = vim.iter(runs.all()):rev():map(option_for):totable()
    if #options == 0 then
      return require("moot.notify").show("nothing has run here yet.")
    end
    local question = { runId = "", header = "Runs", question = "Which run?", kind = "one", options = options }
    require("moot.questions").choose(question, function(answer)
      if answer then
        require("moot.panel").show_run(answer.ids[1])
      end
    end)
  end)
end

return M
