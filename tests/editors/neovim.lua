-- Edits a new project in Neovim, set up with the lines in docs/editors.md. `./x test` runs this.
local manual = table.concat(vim.fn.readfile("docs/editors.md"), "\n")
assert(loadstring(manual:match("```lua\n(.-)```")))()
vim.cmd("filetype on")

local folder = vim.fn.tempname() .. "/my gäme"
assert(vim.system({ "bloss", "new", folder }):wait().code == 0)
vim.cmd.edit(vim.fn.fnameescape(folder .. "/scenes/main.bloss"))

local function text()
  return table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), "\n")
end

local function wait_for(what, holds)
  assert(vim.wait(60000, holds, 20), "waited in vain for " .. what .. " in:\n" .. text())
end

local function wait_for_text(part)
  wait_for(part, function() return text():find(part, 1, true) ~= nil end)
end

local function ask(method)
  local parameters = vim.lsp.util.make_position_params(0, "utf-16")
  return select(2, next(vim.lsp.buf_request_sync(0, "textDocument/" .. method, parameters, 60000))).result
end

wait_for("the server", function() return #vim.lsp.get_clients({ bufnr = 0 }) == 1 end)
vim.fn.append("$", "[🙂é:crate]{transform:(0,9,0);material:colour=0.5}")
wait_for("a diagnostic", function() return #vim.diagnostic.get(0) == 1 end)
vim.fn.search("colour")
assert(vim.diagnostic.get(0)[1].col == vim.fn.col(".") - 1)

vim.lsp.buf.code_action({ apply = true, context = { only = { "quickfix" } } })
wait_for_text("material:color=")
wait_for("no diagnostic", function() return #vim.diagnostic.get(0) == 0 end)
assert(ask("hover").contents.value:find("color"))
assert(vim.iter(ask("completion")):any(function(offer) return offer.label == "roughness" end))

vim.lsp.buf.format({ timeout_ms = 60000 })
wait_for_text("[🙂é : crate] { transform: (0, 9, 0); material: color = 0.5; }")
wait_for("an inlay hint", function() return #vim.lsp.inlay_hint.get({ bufnr = 0 }) > 0 end)

vim.fn.search([[é : \zscrate]], "w")
vim.lsp.buf.rename("parcel")
wait_for_text("[crate_$i : parcel]")
vim.lsp.buf.definition()
wait_for_text("prefab parcel")
vim.cmd("silent wall")
assert(vim.system({ "bloss", "check", "--deny-warnings", folder }):wait().code == 0)
print("Neovim: ok\n")
