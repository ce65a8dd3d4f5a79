-- Workspace edits, handed to the plugin as a server would hand them.
local support = require("support")
local equal = support.equal

require("moot").setup({ binary = "moot" })

local function write(path, text)
  local file = assert(io.open(path, "wb"))
  file:write(text)
  file:close()
end

local function read(path)
  local file = io.open(path, "rb")
  if file then
    local text = file:read("*a")
    file:close()
    return text
  end
end

local function open(path, text)
  write(path, text)
  vim.cmd.edit({ path, mods = { silent = true } })
  support.wait_for("moot to attach", function()
    return vim.lsp.get_clients({ name = "moot", bufnr = 0 })[1]
  end)
  return vim.api.nvim_get_current_buf()
end

local function uri(path)
  return vim.uri_from_fname(vim.fs.abspath(path))
end

local function lines(buffer)
  return vim.api.nvim_buf_get_lines(buffer, 0, -1, true)
end

local function send(method, params)
  local client = vim.lsp.get_clients({ name = "moot" })[1]
  return client.handlers[method](nil, params, { client_id = client.id, method = method })
end

local function apply(...)
  return send("workspace/applyEdit", { edit = { documentChanges = { ... } } })
end

local function edit(path, edits)
  local version = vim.fn.bufloaded(path) == 1 and vim.lsp.util.buf_versions[vim.fn.bufadd(path)] or vim.NIL
  return { textDocument = { uri = uri(path), version = version }, edits = edits }
end

local function insert(path, text, line)
  local at = { line = line or 0, character = 0 }
  return edit(path, { { range = { start = at, ["end"] = at }, newText = text } })
end

local cases = {}

function cases.a_stale_second_file_stops_the_first_too()
  local first, second = open("first.txt", "one\n"), open("second.txt", "two\n")
  local changes = { insert("first.txt", "new\n"), insert("second.txt", "new\n") }
  support.keys("Otyped<Esc>")
  equal(apply(unpack(changes)), { applied = false, failureReason = "second.txt has changed" })
  equal({ lines(first), lines(second) }, { { "one" }, { "typed", "two" } })
end

function cases.a_file_opened_and_changed_since_is_stale()
  write("late.txt", "text\n")
  local change = insert("late.txt", "new\n")
  local buffer = open("late.txt", "text\n")
  support.keys("x")
  equal(apply(change).applied, false)
  equal(lines(buffer), { "ext" })
end

function cases.creating_never_truncates()
  write("mine.txt", "mine\n")
  local result = apply({ kind = "create", uri = uri("mine.txt") }, insert("mine.txt", "theirs\n"))
  equal(result, { applied = false, failureReason = "mine.txt already exists" })
  equal(read("mine.txt"), "mine\n")
end

function cases.deleting_spares_unsaved_work()
  local buffer = open("doomed.txt", "text\n")
  support.keys("x")
  equal(apply({ kind = "delete", uri = uri("doomed.txt") }).applied, false)
  support.keys("u")
  equal(apply({ kind = "delete", uri = uri("doomed.txt") }).applied, true)
  equal({ read("doomed.txt"), vim.api.nvim_buf_is_valid(buffer) }, { nil, false })
end

function cases.a_late_failure_takes_everything_back()
  local buffer = open("kept.txt", "kept\n")
  write("spared.txt", "spared\n")
  local result = apply(
    insert("kept.txt", "new\n"),
    { kind = "delete", uri = uri("spared.txt") },
    { kind = "create", uri = uri("made.txt") },
    insert("made.txt", "made\n"),
    { kind = "create", uri = uri("kept.txt/impossible.txt") }
  )
  equal(result.applied, false)
  equal({ lines(buffer), vim.bo[buffer].modified }, { { "kept" }, false })
  equal({ read("spared.txt"), read("made.txt") }, { "spared\n" })
end

function cases.an_edit_is_one_undo_step_apart_from_typing()
  local buffer = open("undo.txt", "a\nb\n")
  vim.api.nvim_buf_set_lines(buffer, 0, 1, true, { "typed" })
  local change = insert("undo.txt", "top\n")
  table.insert(change.edits, insert("undo.txt", "bottom\n", 2).edits[1])
  equal(apply(change).applied, true)
  vim.api.nvim_buf_set_lines(buffer, 0, 0, true, { "later" })
  support.keys("u")
  equal(lines(buffer), { "top", "typed", "b", "bottom" })
  support.keys("u")
  equal(lines(buffer), { "typed", "b" })
end

function cases.new_files_get_their_exact_bytes()
  for index, text in ipairs({ "a\n", "a", "a\r\nb\r\n", "a\r\nb\n", "\n\n", "\n" }) do
    local path = ("new/folder/%d.txt"):format(index)
    equal(apply({ kind = "create", uri = uri(path) }, insert(path, text)).applied, true)
    send("moot/save", { uris = { uri(path) } })
    equal(read(path), text)
  end
end

function cases.saving_skips_formatters_and_later_typing()
  local buffer = open("saved.txt", "no final newline")
  vim.api.nvim_create_autocmd("BufWritePre", { buffer = buffer, command = "normal! ggguG~" })
  apply(insert("saved.txt", "new\n"))
  send("moot/save", { uris = { uri("saved.txt") } })
  equal(read("saved.txt"), "new\nno final newline")
  apply(insert("saved.txt", "newer\n"))
  support.keys("x")
  send("moot/save", { uris = { uri("saved.txt") } })
  equal(read("saved.txt"), "new\nno final newline")
end

function cases.random_edits_change_no_other_byte()
  math.randomseed(1)
  for round = 1, 60 do
    local newline = round % 3 == 0 and "\r\n" or "\n"
    local alphabet = { "a", "é", "😀", newline, newline }
    local function random_pieces(count)
      local pieces = {}
      for index = 1, count do
        pieces[index] = alphabet[math.random(#alphabet)]
      end
      return pieces
    end
    local pieces = vim.list_extend({ "a", newline }, random_pieces(math.random(0, 6)))
    local function position(offset)
      local rows = vim.split(table.concat(pieces, "", 1, offset), newline)
      return { line = #rows - 1, character = vim.str_utfindex(rows[#rows], "utf-16") }
    end
    local from = math.random(1, #pieces)
    local to, text = math.random(from, #pieces), table.concat(random_pieces(math.random(0, 3)))
    local path = ("random-%d.txt"):format(round)
    write(path, table.concat(pieces))
    apply(edit(path, { { range = { start = position(from), ["end"] = position(to) }, newText = text } }))
    send("moot/save", { uris = { uri(path) } })
    equal(read(path), table.concat(pieces, "", 1, from) .. text .. table.concat(pieces, "", to + 1))
  end
end

open("start.txt", "\n")
for name, case in vim.spairs(cases) do
  io.write(name, "\n")
  case()
end
