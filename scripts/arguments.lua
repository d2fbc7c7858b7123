-- The command line that the scripts share: GRAPH [KEY=VALUE...].

local plush = require "plush"

local arguments = {}

-- Stops the script as a wrong call.
---@param message string
function arguments.refuse(message)
  io.stderr:write(arg[0]:match "([^/]*)%.lua$" or arg[0], ": ", message, "\n")
  os.exit(2)
end

-- Keys that `options` has go there. The rest are set on the graph, as --set would.
---@param options table<string, string>
---@return plush.Graph
function arguments.load(options)
  local settings = {}
  for i = 2, #arg do
    local key, value = arg[i]:match "^([^=]+)=(.*)$"
    if not key then
      arguments.refuse(("expected KEY=VALUE, not '%s'"):format(arg[i]))
    end
    (options[key] and options or settings)[key] = value
  end
  return plush.load(arg[1] or arguments.refuse "name a graph, and then any KEY=VALUE", {set = settings})
end

return arguments
