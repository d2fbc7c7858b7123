-- Runs every shot of a CSV list, side by side. A shot that fails does not stop the others.
--
--   plush script scripts/shot_list.lua LIST.csv [GRAPH] [NAME...]
--
-- The first column names the shot, and its folder under --out. A `graph` column gives a shot its own graph file. The
-- others, `frames` among them, set what --params would. With names, only those shots run.

local plush = require "plush"

---@class Shot: plush.Job
---@field name string
---@field result? plush.Result
---@field fault? string Why it could not start.

local list = arg[1]
if not list then
  io.stderr:write "shot_list: name a list: shot_list.lua LIST.csv [GRAPH] [NAME...]\n"
  os.exit(2)
end
local has_graph = (arg[2] or ""):match "%.ya?ml$"
local rows, columns = plush.csv(list, {text = true})

---@param row table<string, string>
---@return plush.Graph
local function load_row(row)
  local path = row.graph or has_graph and arg[2] or error("no graph: give it one, in the list or after it", 0)
  if row.graph and not path:match "^/" then
    path = (list:match "^.*/" or "") .. path
  end
  return plush.load(path, {params = list, row = columns[1] .. "=" .. row[columns[1]]})
end

---@type Shot[], Shot[]
local shots, jobs = {}, {}
local wanted, folders = {}, {}
for i = has_graph and 3 or 2, #arg do
  wanted[arg[i]] = true
end
for number, row in ipairs(rows) do
  local name = row[columns[1]]
  if not next(wanted) or wanted[name] ~= nil then
    local shot = {name = name or "row " .. number}
    shot.out = plush.out .. "/" .. shot.name:gsub("[/%c]", "_"):gsub("^%.", "_")
    if not name or folders[shot.out] then
      shot.fault = name and "an earlier shot has the same folder" or "it has no " .. columns[1]
    else
      local loaded, graph = pcall(load_row, row)
      shot[loaded and "graph" or "fault"] = graph
    end
    folders[shot.out], folders[shot.name] = true, true
    shots[#shots + 1] = shot
    jobs[#jobs + 1] = shot.graph and shot
  end
end
for i = has_graph and 3 or 2, #arg do
  if not folders[arg[i]] then
    shots[#shots + 1] = {name = arg[i], fault = "there is no such shot in " .. list}
  end
end

for i, result in ipairs((plush.run_all(jobs))) do
  jobs[i].result = result
end

---@param result plush.Result
---@return string
local function first_error(result)
  for _, node in ipairs(result.nodes) do
    if node.status == "failed" then
      return node.path .. ": " .. node.error
    end
  end
  return result.messages
end

local failures = 0
for _, shot in ipairs(shots) do
  local result = shot.result
  if result and result.ok then
    print(("%-16s ok      %d cooked, %d reused: %s"):format(shot.name, result.cooked, result.reused, shot.out))
  else
    failures = failures + 1
    print(("%-16s FAILED  %s"):format(shot.name, shot.fault or first_error(result)))
  end
end
print(("%d of %d shots done"):format(#shots - failures, #shots))
return failures == 0 and #shots > 0
