-- Runs a character for each row of a CSV table, side by side, and writes one page about them all: crowd.html.
--
--   plush script scripts/crowd.lua [TABLE.csv [GRAPH]]
--
-- The first column names the character, and its folder under --out. The columns set what --params would, and a file
-- NAME.override.yaml beside the table is laid over that character. The defaults are 70 rabbits.

local plush = require "plush"

---@class Character: plush.Job
---@field name string
---@field folder string
---@field row table<string, string>
---@field hero? boolean It has an override file.
---@field result? plush.Result
---@field fault? string Why it could not start.

local graphs = (arg[0]:match "^.*/" or "") .. "../graphs/"
local list, graph_file = arg[1] or graphs .. "crowd/rabbits.csv", arg[2] or graphs .. "characters/extra.yaml"
local rows, columns = plush.csv(list, {text = true})

---@param character Character
---@return plush.Graph
local function load_character(character)
  local graph = plush.load(graph_file, {params = list, row = columns[1] .. "=" .. character.name})
  local override = (list:match "^.*/" or "") .. character.folder .. ".override.yaml"
  local file <close> = io.open(override)
  character.hero = file ~= nil
  return file and graph:with(override) or graph
end

---@return Character[]
local function load_crowd()
  local crowd, taken = {}, {}
  for number, row in ipairs(rows) do
    local character = {name = row[columns[1]] or "row " .. number, row = row}
    character.folder = character.name:gsub("[/%c]", "_"):gsub("^%.", "_")
    character.out = plush.out .. "/" .. character.folder
    if not row[columns[1]] or taken[character.folder] then
      character.fault = row[columns[1]] and "an earlier character has the same folder" or "it has no " .. columns[1]
    else
      local loaded, graph = pcall(load_character, character)
      character[loaded and "graph" or "fault"] = graph
    end
    taken[character.folder] = true
    crowd[number] = character
  end
  return crowd
end

-- The page.

local STYLE = [[
body { font: 14px/1.4 system-ui, sans-serif; margin: 2em; color: #222 }
main { display: grid; grid-template-columns: repeat(auto-fill, minmax(170px, 1fr)); gap: 1em }
article { border: 1px solid #ccc; border-radius: 6px; padding: 0.5em; overflow-wrap: anywhere }
article.hero { border: 2px solid #c90 }
article.failed { border: 2px solid #c22; grid-column: span 2 }
img { width: 100%; border-radius: 4px }
h2 { font-size: 1.1em; margin: 0.2em 0 }
p { margin: 0.2em 0; color: #555 }
pre { font-size: 11px; white-space: pre-wrap }
]]

---@param text string
---@return string
local function escape(text)
  return (text:gsub("[&<>\"']", function(character) return ("&#%d;"):format(character:byte()) end))
end

---@param character Character
---@param file string
---@return string
local function link_to(character, file)
  local folder = "/" .. character.folder .. "/"
  local path = character.folder .. "/" .. (file:match(".*" .. folder:gsub("%p", "%%%0") .. "(.+)$") or file)
  return (path:gsub("[^%w/._-]", function(byte) return ("%%%02X"):format(byte:byte()) end))
end

---@param character Character
---@return boolean
local function is_done(character) return character.result ~= nil and character.result.ok end

---@param character Character
---@return string
local function card(character)
  local result, lines = character.result, {}
  local function add(format, ...) lines[#lines + 1] = format:format(...) end
  add('<article class="%s">', not is_done(character) and "failed" or character.hero and "hero" or "done")
  for _, file in ipairs(result and result.files or {}) do
    if file:match "%.png$" or file:match "%.jpe?g$" then
      add('<img src="%s" alt="">', link_to(character, file))
      break
    end
  end
  add("<h2>%s%s</h2>", escape(character.name), character.hero and " (hero)" or "")
  for i = 2, #columns do
    if character.row[columns[i]] then
      add("<p>%s: %s</p>", escape(columns[i]), escape(character.row[columns[i]]))
    end
  end
  if is_done(character) then
    add(result.cooked > 0 and "<p>%d cooked, %d reused</p>" or "<p>up to date</p>", result.cooked, result.reused)
  end
  local messages = character.fault or result.messages
  if messages ~= "" then
    add("<details%s><summary>%s</summary><pre>%s</pre></details>", is_done(character) and "" or " open",
      is_done(character) and "warnings" or "failed", escape(messages))
  end
  add "</article>"
  return table.concat(lines, "\n")
end

-- Failures come first. The page takes its name only once it is whole.
---@param crowd Character[]
---@param headline string
---@return string path
local function write_page(crowd, headline)
  local cards = {}
  for _, done in ipairs {false, true} do
    for _, character in ipairs(crowd) do
      cards[#cards + 1] = is_done(character) == done and card(character) or nil
    end
  end
  local path = plush.out .. "/crowd.html"
  assert(os.execute("mkdir -p -- '" .. plush.out:gsub("'", [['\'']]) .. "'"))
  local file = assert(io.open(path .. ".part", "w"))
  assert(file:write('<!doctype html>\n<meta charset="utf-8">\n<title>Crowd</title>\n<style>\n', STYLE, "</style>\n<h1>",
    headline, "</h1>\n<main>\n", table.concat(cards, "\n"), "\n</main>\n"))
  assert(file:close())
  assert(os.rename(path .. ".part", path))
  return path
end

local crowd, jobs = load_crowd(), {}
for _, character in ipairs(crowd) do
  jobs[#jobs + 1] = character.graph and character
end
for i, result in ipairs((plush.run_all(jobs))) do
  jobs[i].result = result
end

local done, cooked = 0, 0
for _, character in ipairs(crowd) do
  if not is_done(character) then
    print(("%-16s FAILED  %s"):format(character.name, character.fault or "see above"))
  elseif character.result.cooked > 0 then
    print(("%-16s %d cooked, %d reused"):format(character.name, character.result.cooked, character.result.reused))
    cooked = cooked + 1
  end
  done = done + (is_done(character) and 1 or 0)
end
local headline = ("%d of %d characters done, %d of them cooked in this run"):format(done, #crowd, cooked)
print(headline .. ": " .. write_page(crowd, headline))
return done == #crowd and done > 0
